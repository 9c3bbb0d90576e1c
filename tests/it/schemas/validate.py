"""Puts the schemas to a validator and a YAML loader that share no code with rackc.

Usage: validate.py RACKC [CORPUS]
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft7Validator
from jsonschema.exceptions import best_match

ROOT = Path(__file__).resolve().parents[3]
STARTERS = ROOT / "stdlib/starters"

# A starter, one of its files, the schema, a piece of the file and a wrong one for it.
SLIPS = [
    ("ardana", "hardware.yml", "ardana", "id: worker1, ", ""),
    ("ardana", "hardware.yml", "ardana", "10.78.0.20", "10.78.0.256"),
    ("ardana", "hardware.yml", "ardana", "cidr: 10.78.0.0/24,", "cidr: 10.78.0.0,"),
    ("ardana", "hardware.yml", "ardana", "tagged-vlan: false", "tagged-vlan: maybe"),
    ("ardana", "hardware.yml", "ardana", "[MANAGEMENT]", "MANAGEMENT"),
    ("ardana", "hardware.yml", "ardana", "id: worker1,", "id: worker1, mac-addr: 52:54:00,"),
    ("ardana", "cloudConfig.yml", "ardana", "member-count: 1", "member-count: one"),
    ("ardana", "cloudConfig.yml", "ardana", "member-count: 1", "allocation-policy: fair"),
    ("ardana", "cloudConfig.yml", "ardana", "name: demo", "name: [demo]"),
    ("devops", "lab.yaml", "devops", "devops_settings:", "settings:"),
    ("devops", "lab.yaml", "devops", "vcpu: 2", "vcpus: 2"),
    ("devops", "lab.yaml", "devops", "mode: nat", "mode: masquerade"),
    ("devops", "lab.yaml", "devops", "capacity: 20", "capacity: 20GB"),
    ("devops", "lab.yaml", "devops", "enable_acpi: true", "acpi: true"),
    ("devops", "lab.yaml", "devops", "name: node-2,", "name: ,"),
    ("rackc", "rackc.yaml", "project", "nodes:", "hosts:"),
    ("rackc", "rackc.yaml", "project", "nat: true", "vlan: 5000"),
    ("rackc", "rackc.yaml", "project", "count: 3", "count: 2.5"),
    ("rackc", "rackc.yaml", "project", "name: demo", "proxies: [{name: shop}]"),
]

WRONG_DOCUMENTS: list[tuple[str, Any]] = [
    ("lock", {"nodes": {}}),
    ("lock", {"version": 1, "vips": {"lb": "nowhere"}}),
    ("target", {"files": [{"template": "a.tera", "path": "a", "for": "rack"}]}),
    ("virt-config", {"disk_size": "large"}),
    ("plugin-metadata", {"name": "cache"}),
    ("plugin-node-roles", {"cache": {"name": "C", "description": "", "has_primary": "often"}}),
    ("plugin-deployment-tasks", [{"type": "shell"}]),
    ("ir", {"format": 2}),
    ("ir", {"format": 1, "nodes": [{"name": "web", "colour": "red"}]}),
]


@dataclass
class Resolver:
    """Loads YAML 1.1 with `!include` and `!os_env`, as JSON data."""

    variables: dict[str, str] = field(default_factory=dict)
    include_dirs: list[Path] = field(default_factory=list)

    def file(self, path: Path) -> Any:
        return self.text(path.read_text(encoding="utf-8"), path.parent)

    def text(self, text: str, folder: Path) -> Any:
        class Loader(yaml.SafeLoader):
            pass

        def include(_: Loader, node: yaml.Node) -> Any:
            paths = [it / node.value.strip() for it in [folder, *self.include_dirs]]
            return self.file(next(path for path in paths if path.exists()))

        def variable(_: Loader, node: yaml.Node) -> Any:
            name, _comma, default = node.value.partition(",")
            return self.text(self.variables.get(name.strip(), default), folder)

        Loader.add_constructor("!include", include)
        Loader.add_constructor("!os_env", variable)
        return json.loads(json.dumps(yaml.load(text, Loader), default=str))


class Checker:
    def __init__(self, rackc: str) -> None:
        self.rackc = rackc
        self.validators = {}
        for line in self.run("schema").stdout.splitlines():
            name = line.split()[0]
            schema = json.loads(self.run("schema", name).stdout)
            Draft7Validator.check_schema(schema)
            self.validators[name] = Draft7Validator(schema)
        self.accepted: Counter[str] = Counter()
        self.rejected = 0
        self.failures: list[str] = []

    def run(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run([self.rackc, *arguments], capture_output=True, text=True, check=False, env={})

    def accepts(self, name: str, data: Any, origin: Path) -> None:
        error = best_match(self.validators[name].iter_errors(data))
        if error is None:
            self.accepted[name] += 1
        else:
            place = "/".join(map(str, error.absolute_path))
            self.failures.append(f"{name} refuses {origin} at {place}: {error.message[:200]}")

    def rejects(self, name: str, data: Any, what: str) -> None:
        if self.validators[name].is_valid(data):
            self.failures.append(f"{name} accepts {what}")
        else:
            self.rejected += 1

    def schema_of(self, path: Path, data: Any) -> str | None:
        plugin_file = f"plugin-{path.stem.replace('_', '-')}"
        if plugin_file in self.validators and path.with_name("metadata.yaml").exists():
            return plugin_file
        by_name = {"rackc.yaml": "project", "rackc.lock": "lock", "target.yaml": "target"}
        by_key = {"product": "ardana", "template": "devops", "env_name": "devops"}
        keys = data if isinstance(data, dict) else {}
        return by_name.get(path.name) or next((by_key[it] for it in keys if it in by_key), None)

    def accepts_files(self, paths: Iterator[Path]) -> None:
        for path in sorted(paths):
            if path.suffix in {".yml", ".yaml", ".lock"} and "out" not in path.parts[-5:-1]:
                data = Resolver().file(path)
                if name := self.schema_of(path, data):
                    self.accepts(name, data, path)

    def accepts_ir_of(self, model: Path, *flags: str) -> None:
        with tempfile.TemporaryDirectory() as out:
            ran = self.run("compile", model, "-t", "ir", "-o", out, *flags)
            if ran.returncode != 0:
                self.failures.append(f"rackc refuses {model}: {ran.stderr[-300:]}")
                return
            self.accepts("ir", json.loads(Path(out, "ir/model.json").read_text()), model)

    def check_own_files(self) -> None:
        for folder in ["stdlib/starters", "targets", "testdata"]:
            self.accepts_files((ROOT / folder).rglob("*"))
        for path in ROOT.glob("testdata/*/out/ir/model.json"):
            self.accepts("ir", json.loads(path.read_text()), path)
        self.accepts_ir_of(STARTERS / "devops/lab.yaml")
        for path in ROOT.glob("stdlib/virt-config*.yaml"):
            self.accepts("virt-config", Resolver().file(path), path)

    def check_wrong_files(self) -> None:
        for name, data in WRONG_DOCUMENTS:
            self.rejects(name, data, json.dumps(data))
        for starter, file, name, right, wrong in SLIPS:
            with tempfile.TemporaryDirectory() as folder:
                for source in (STARTERS / starter).iterdir():
                    text = source.read_text()
                    changed = text.replace(right, wrong, 1) if source.name == file else text
                    Path(folder, source.name).write_text(changed)
                what = f"{wrong!r} for {right!r} in {starter}/{file}"
                self.rejects(name, Resolver().file(Path(folder, file)), what)
                if self.run("check", folder).returncode != 1:
                    self.failures.append(f"rackc accepts {what}")

    def check_corpus(self, corpus: Path) -> None:
        for case in json.loads((corpus / "cases.json").read_text()):
            if "model" not in case or "refused_at" in case:
                continue
            model = corpus / case["model"]
            if case["kind"] in {"ardana", "plugin"}:
                self.accepts_files(model.rglob("*"))
            if case["kind"] == "ardana":
                self.accepts_ir_of(model)
            if case["kind"] == "devops":
                folders = [corpus / case["include_dir"]] if "include_dir" in case else []
                self.accepts("devops", Resolver(case["env"], folders).file(model), model)
                flags = [f"--env={name}={value}" for name, value in case["env"].items()]
                self.accepts_ir_of(model, *flags, *(f"--include-dir={it}" for it in folders))
        self.accepts_files((corpus / "ardana-services").rglob("*"))
        virt_config = corpus / "virt-config.yaml"
        self.accepts("virt-config", Resolver().file(virt_config), virt_config)


def main() -> int:
    checker = Checker(sys.argv[1])
    checker.check_own_files()
    checker.check_wrong_files()
    if len(sys.argv) > 2:
        checker.check_corpus(Path(sys.argv[2]))
    for failure in checker.failures:
        print(failure)
    accepted = ", ".join(f"{count} {name}" for name, count in sorted(checker.accepted.items()))
    print(f"accepted {accepted}; rejected {checker.rejected}; {len(checker.failures)} failures")
    return 1 if checker.failures else 0


if __name__ == "__main__":
    sys.exit(main())
