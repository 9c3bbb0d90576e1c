"""Compares rackc's verdicts on YAQL conditions with those of the real yaql.

Usage: compare.py RACKC PLUGIN...

Each plugin's conditions are put on every node of a small site, and tried with several choices of
its settings. yaql gets the data that rackc wrote for the node.
"""

import collections.abc  # noqa: F401  (yaql uses it without importing it)
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
import yaql  # type: ignore
from yaql.language import specs, yaqltypes  # type: ignore

MOST_LEFT_CONDITIONAL = 1 / 20
ENGINE = yaql.YaqlFactory().create()
UNDEFINED = object()
PROBE_SETTINGS = {"engine": {"type": "text", "value": "red"}, "copies": {"type": "text", "value": "3"},
                  "fast": {"type": "checkbox", "value": True}}


def first_deployment(data: dict[str, Any]) -> Any:
    """A context with Fuel's functions, as they are when nothing was deployed before."""
    context = yaql.create_context(data=data)

    def old(expression: Any) -> Any:
        try:
            return expression({})
        except KeyError:
            return UNDEFINED

    functions: dict[str, Any] = {
        "old": old, "deleted": lambda expression: None,
        **{name: lambda expression: expression(context["$"]) for name in ("new", "added")},
        **{name: lambda *expression: True for name in ("changed", "changedAny", "changedAll")}}
    for name, function in functions.items():
        context.register_function(specs.parameter("expression", yaqltypes.Lambda())(function), name=name)
    context.register_function(specs.method(lambda value: value is UNDEFINED), name="isUndef")
    return context


def fuel_data(node: dict[str, Any], nodes: list[dict[str, Any]], plugin: str) -> dict[str, Any]:
    data = dict(node["settings"])
    data.update(data.pop("common"))
    data.update({name: {"enabled": on} for name, on in data.pop("additional_components").items()})
    listed = {other["node"]: {"uid": other["node"], "node_roles": other["roles"] + other["tags"]}
              for other in nodes}
    return {**data, "uid": node["node"], "node_name": node["node"], "roles": node["roles"] + node["tags"],
            "cluster": {"status": "new"}, "deployment_mode": "ha_compact", "plugins": [{"name": plugin}],
            "network_metadata": {"nodes": listed}}


def choices(attributes: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The defaults, then all boxes off or on, with each choice of every list."""
    yield {}
    lists = {name: [choice["data"] for choice in setting["values"]]
             for name, setting in attributes.items() if setting.get("values")}
    boxes = [name for name, setting in attributes.items() if setting.get("type") == "checkbox"]
    for turn in range(max([2, *map(len, lists.values())])):
        yield {**{name: values[turn % len(values)] for name, values in lists.items()},
               **dict.fromkeys(boxes, bool(turn % 2))}


def compiled(rackc: str, name: str, attributes: dict[str, Any], roles: list[str],
             conditions: list[str], settings: dict[str, Any]) -> list[dict[str, Any]]:
    switch = any(value is True for value in settings.values())
    files = {
        "rackc.yaml": {
            "plugins": [{"path": "plugin", "settings": settings}],
            "cluster": {"settings": {"common": {"use_vcenter": switch},
                                     "additional_components": {"sahara": switch, "murano": switch},
                                     "neutron_advanced_configuration": {"neutron_l3_ha": switch}}},
            "nodes": {role.replace("_", "-"): {"role": role, "count": 2} for role in ["controller", *roles]}},
        "plugin/metadata.yaml": {
            "name": name, "title": name, "description": name, "version": "1.0.0", "package_version": "5.0.0",
            "fuel_version": ["10.0"], "releases": [], "licenses": [], "authors": [], "homepage": "",
            "groups": [], "is_hotpluggable": False},
        "plugin/environment_config.yaml": {"attributes": {
            key: {"label": key, "weight": 1, **setting} for key, setting in attributes.items()}},
        "plugin/node_roles.yaml": {role: {"name": role, "description": role} for role in roles},
        "plugin/deployment_tasks.yaml": [
            {"id": f"probe-{number}", "type": "reboot", "roles": "*", "condition": {"yaql_exp": text}}
            for number, text in enumerate(conditions)]}
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch)
        (site / "plugin").mkdir()
        for path, content in files.items():
            (site / path).write_text(yaml.safe_dump(content))
        done = subprocess.run([rackc, "compile", site, "-t", "deploy", "-o", site / "out"],
                              capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return [json.loads(file.read_text()) for file in sorted(site.glob("out/deploy/nodes/*.json"))]


def compare(nodes: list[dict[str, Any]], plugin: str, conditions: list[str],
            tally: collections.Counter[str]) -> set[int]:
    """Gives the numbers of the conditions that rackc left open."""
    left_open = set()
    for node in nodes:
        steps = {step["task"]: step for step in node["steps"]}
        context = first_deployment({**fuel_data(node, nodes, plugin), "debug": False})
        for number, text in enumerate(conditions):
            step = steps[f"probe-{number}"]
            if step["conditional"]:
                left_open.add(number)
                continue
            expected = ENGINE(f"bool({text})").evaluate(context=context)
            agrees = expected == (step["wave"] is not None)
            tally["agree" if agrees else "differ"] += 1
            if not agrees:
                print(f"{plugin} on {node['node']}: yaql gives {expected} for {text}")
    return left_open


def main() -> None:
    rackc, *folders = sys.argv[1:]
    tally: collections.Counter[str] = collections.Counter()
    lines = Path(__file__).with_name("expressions.txt").read_text().splitlines()
    own = [line.split(maxsplit=1)[1] for line in lines if line.startswith(("true", "false"))]
    compare(compiled(rackc, "probe", PROBE_SETTINGS, ["store"], own, {}), "probe", own, tally)
    for folder in folders:
        read = {file.stem: yaml.safe_load(file.read_text()) for file in Path(folder).glob("*.yaml")}
        tasks, name = read.get("deployment_tasks") or [], read["metadata"]["name"]
        tally["tasks"] += len(tasks)
        conditions = [task["condition"]["yaql_exp"] for task in tasks
                      if isinstance(task.get("condition"), dict)]
        if not conditions:
            continue
        attributes, roles = read["environment_config"]["attributes"], list(read.get("node_roles") or {})
        left_open: set[int] = set()
        for settings in choices(attributes):
            nodes = compiled(rackc, name, attributes, roles, conditions, settings)
            left_open |= compare(nodes, name, conditions, tally)
        tally["conditions"] += len(conditions)
        tally["open"] += len(left_open)
    print(f"{tally['agree']} verdicts agree with yaql and {tally['differ']} differ.")
    print(f"Of {tally['tasks']} tasks, {tally['conditions']} have YAQL and {tally['open']} stay conditional.")
    sys.exit(tally["differ"] > 0 or tally["open"] > tally["tasks"] * MOST_LEFT_CONDITIONAL)


if __name__ == "__main__":
    main()
