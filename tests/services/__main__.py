"""Runs the cases that are named, or all of them."""

import sys
import time
import traceback

from . import balancers, dhcp, examples, inventory, machines

CASES = {"balancers": balancers.run, "kea": dhcp.run, "ansible": inventory.run, "examples": examples.run}


def main() -> None:
    failed = []
    for name in sys.argv[1:] or CASES:
        started = time.monotonic()
        try:
            CASES[name]()
        except AssertionError:
            traceback.print_exc()
            machines.print_logs()
            failed.append(name)
        machines.remove_all()
        print(f"{name} took {time.monotonic() - started:.0f} s", flush=True)
    sys.exit(f"failed: {' '.join(failed)}" if failed else None)


if __name__ == "__main__":
    main()
