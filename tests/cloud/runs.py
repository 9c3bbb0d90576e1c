"""Runs the scenarios, or many models, and sees that nothing is left."""

import os
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml

from . import scenarios, stacks
from .api import api, heat
from .deployment import listed, run
from .state import RUN

# Much of a stack's time is spent waiting.
SURVEYED_AT_ONCE = 3


def scenario(rackc: Path, name: str) -> None:
    scenarios.ALL[name](rackc)


def check(rackc: Path, names: list[str]) -> None:
    """Each scenario has a process, because most of its time is spent waiting."""

    def passes(name: str) -> bool:
        began = time.monotonic()
        done = subprocess.run([sys.executable, "-u", "-m", "cloud", "scenario", rackc, name], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        verdict = "FAILED" if done.returncode else "passed"
        print(f"{done.stdout}== {name} {verdict} in {time.monotonic() - began:.0f} s", flush=True)
        return not done.returncode

    with ThreadPoolExecutor(len(scenarios.ALL)) as pool:
        results = list(pool.map(passes, names or scenarios.ALL))
    if not all(results):
        sys.exit(f"{results.count(False)} of {len(results)} scenarios failed. The logs are in {RUN / 'log'}.")
    check_nothing_is_left()


def check_nothing_is_left() -> None:
    left = {kind: listed(kind) for kind in ("ports", "routers", "floatingips", "trunks")}
    left["networks"] = [network for network in listed("networks") if not network["router:external"]]
    left["servers"] = api("compute", "GET", "/servers", user="demo")["servers"]
    left["volumes"] = api("volumev3", "GET", "/volumes", user="demo")["volumes"]
    left["stacks"] = heat("GET", "/stacks")["stacks"]
    if any(left.values()):
        sys.exit(f"The stacks left these behind: {left}")


def survey(rackc: Path, models: list[str]) -> None:
    """Every project, and then the other models from the smallest, for an hour or CLOUD_SURVEY_SECONDS."""
    deadline = time.monotonic() + int(os.environ.get("CLOUD_SURVEY_SECONDS", "3600"))
    # This also loads the client here. A worker that loaded it could never be joined.
    check_nothing_is_left()
    queue = []
    for number, model in enumerate(models):
        out, (path, *options) = RUN / "survey" / str(number), shlex.split(model)
        run(rackc, "compile", path, *options, "-t", "heat", "-o", out)
        template = out / "heat/heat.yaml"
        size = len(yaml.load(template.read_text(), yaml.CSafeLoader)["resources"])
        queue.append((not Path(path, "rackc.yaml").exists(), size, path, template))

    def verdict(entry: tuple[bool, int, str, Path]) -> str:
        may_wait, size, path, template = entry
        name, result = f"survey-{template.parent.parent.name}", "passed"
        try:
            if may_wait and time.monotonic() > deadline:
                result = "not begun"
            else:
                stacks.change("create", name, template)
                stacks.change("delete", name)
        except SystemExit as failure:
            result = f"FAILED ({failure})"
        print(f"== {name}, {path}, {size} resources: {result}", flush=True)
        return result

    with ThreadPoolExecutor(SURVEYED_AT_ONCE) as pool:
        failed = [result for result in pool.map(verdict, sorted(queue)) if "FAILED" in result]
    if failed:
        sys.exit(f"{len(failed)} of {len(queue)} models failed. The logs are in {RUN / 'log'}.")
    check_nothing_is_left()
