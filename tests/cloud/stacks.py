"""Gives templates to Heat as they are, as `openstack stack` does."""

import sys
import time
from pathlib import Path

import yaml

from .api import heat
from .processes import wait
from .stock import provide


def change(verb: str, name: str, file: Path | None = None) -> None:
    """Create, update or delete a stack, and wait for the result."""
    text = file.read_text() if file else ""
    if text:
        provide(yaml.load(text, yaml.CSafeLoader))
    began, seen = time.monotonic(), set()
    if verb == "create":
        stack = heat("POST", "/stacks", dict(stack_name=name, template=text))["stack"]
    else:
        stack = heat("GET", f"/stacks/{name}?resolve_outputs=false")["stack"]
    path = f"/stacks/{name}/{stack['id']}"
    if verb != "create":
        seen = {event["id"] for event in heat("GET", f"{path}/events")["events"]}
        heat("PUT" if text else "DELETE", path, dict(template=text) if text else None)

    def settled() -> bool:
        stack.update(heat("GET", f"{path}?resolve_outputs=false")["stack"])
        action, _, status = stack["stack_status"].partition("_")
        return bool(action == verb.upper() and status != "IN_PROGRESS")

    wait(f"stack {name}", settled, 1)
    print(f"{name}: {stack['stack_status']} in {time.monotonic() - began:.0f} s")
    complete = stack["stack_status"].endswith("COMPLETE")
    if complete and verb == "delete":
        return
    lines = []
    for event in heat("GET", f"{path}/events")["events"]:
        resource, status = event["resource_name"], event["resource_status"]
        if event["id"] in seen or resource == name:
            continue
        if status.endswith("FAILED"):
            lines.append(f"  {resource}: {status}: {event['resource_status_reason'].splitlines()[0]}")
        elif verb == "update" and status.endswith("COMPLETE"):
            lines.append(f"  {resource}: {status}")
    for line in dict.fromkeys(lines):
        print(line)
    if not complete:
        sys.exit(1 if lines else stack["stack_status_reason"])
    broken = [output for output in heat("GET", path)["stack"]["outputs"] if "output_error" in output]
    if broken:
        sys.exit(f"Outputs that Heat cannot resolve: {broken}")
