"""A throw-away OpenStack control plane, from Debian 12's packages, to create Heat stacks on.

    cloud.sh install               Install the packages; none starts a daemon
    cloud.sh up                    Start an empty cloud
    cloud.sh check RACKC [NAME...] Run the scenarios together, and see that they leave nothing
    cloud.sh survey RACKC MODEL... Create and delete each model; quote it to add options
    cloud.sh create NAME TEMPLATE  Create a stack; exit 1 and say why unless it completes
    cloud.sh update NAME TEMPLATE  Update it, and list what was added, changed or removed
    cloud.sh delete NAME           Delete it
    cloud.sh exec COMMAND...       Run a command, such as `stack.py`, as the stacks' owner
    cloud.sh down                  End every process

Needs root. CLOUD_STATE names the folder for databases and logs. CLOUD_MAX_RESOURCES is Heat's limit
for `up`, and CLOUD_TIMEOUT the seconds that any step may take. The services live in their own
network and PID namespaces, on 127.0.0.1, so nothing can leave and `down` leaves nothing behind.
Keystone, Neutron, Nova, Placement, Glance, Cinder and Heat are real. No guest boots, no volume
holds data and no packet is switched.
"""

import os
import sys
from pathlib import Path

from . import namespace, packages
from .state import LOGIN


def outside(arguments: list[str]) -> None:
    match arguments:
        case ["install"]:
            packages.install()
        case ["down"]:
            namespace.down()
        case ["up"]:
            namespace.hold()
            namespace.enter()
        case ["check" | "survey" | "create" | "update" | "delete" | "exec", _, *_]:
            namespace.enter()
        case _:
            sys.exit(__doc__)


def inside(arguments: list[str]) -> None:
    # These need libraries that `install` brings.
    from . import runs, services, stacks

    match arguments:
        case ["up"]:
            services.up()
        case ["check", rackc, *names]:
            runs.check(Path(rackc).resolve(), names)
        case ["scenario", rackc, name]:
            runs.scenario(Path(rackc), name)
        case ["survey", rackc, *models]:
            runs.survey(Path(rackc).resolve(), models)
        case ["create" | "update" as verb, name, file]:
            stacks.change(verb, name, Path(file))
        case ["delete", name]:
            stacks.change("delete", name)
        case ["exec", *command]:
            os.execvpe(command[0], command, os.environ | LOGIN)
        case _:
            sys.exit(__doc__)


(inside if "CLOUD_INSIDE" in os.environ else outside)(sys.argv[1:])
