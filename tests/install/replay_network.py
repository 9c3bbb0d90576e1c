"""replay_network.py RACKC [PROJECT...]: gives each node's network files to the programs that read them.

What those build is compared with the model. Without projects, it takes those of testdata/ and
WIRINGS random ones. It needs root, for namespaces.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import yaml
from network import anaconda, cards, images, model, programs, wirings
from network.model import Interface, Json

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
WIRINGS = int(os.environ.get("WIRINGS", 40))
# Templates that leave only the ports' part in each script, and one that prints the boot arguments.
PACKS = {
    "kickstart/before.tera": '\n%pre\n{% include "ports.tera" %}\n%end\n',
    "kickstart/after.tera": '\n%post\nset -e\n{% include "links.tera" %}\n%end\n',
    **{f"kickstart/{part}.tera": "\n" for part in ["storage", "unstamped", "stamp"]},
    "arguments/node.tera": "{{ (netboot?.arguments or []) | json }}",
    "arguments/target.yaml": json.dumps({
        "description": "Boot arguments",
        "files": [{"template": "node.tera", "for": "node", "path": "{{ node.name | file_name }}.json"}]}),
}


@dataclass
class Compiled:
    site: Json
    out: Path
    parts: Path
    warnings: list[str]

    def excuses(self, target: str, also: model.Excuse | None = None) -> model.Excuse:
        """A bonding option may be missing if a warning, of that target or of none, names it."""
        said = [line for line in self.warnings if "not-expressible" not in line or f"{target}:" in line]

        def is_excused(interface: Interface, aspect: str) -> bool:
            is_reported = aspect in interface.options and any(aspect in line for line in said)
            return is_reported or bool(also and also(interface, aspect))

        return is_excused


def compile_project(rackc: str, project: Path, scratch: Path) -> Compiled:
    def run(source: Path, out: str, *more: str) -> list[str]:
        command = [rackc, "compile", str(source), "-o", str(scratch / out), "--format", "short", *more]
        done = subprocess.run(command, cwd=scratch, text=True, capture_output=True)
        if done.returncode:
            raise programs.Refused(done.stdout + done.stderr)
        return (done.stdout + done.stderr).splitlines()

    shutil.copytree(project, scratch / "project", ignore=shutil.ignore_patterns("out"))
    warnings = run(scratch / "project", "out")
    site = json.loads((scratch / "out/ir/model.json").read_text())
    for name, text in PACKS.items():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_text(text)
    # Every node is marked, so that each has boot arguments.
    marked = site | {"nodes": [node | {"install": True} for node in site["nodes"]],
                     "installer": site["installer"] | {"kickstart_url": "http://192.0.2.10/ks"}}
    (scratch / "model.json").write_text(json.dumps(marked))
    (scratch / "rackc.yaml").write_text("{model: model.json, targets: [kickstart, arguments]}")
    run(scratch / "rackc.yaml", "parts", "-t", "kickstart,arguments")
    return Compiled(site, scratch / "out", scratch / "parts", warnings)


Replay = Callable[[Path], Iterable[str]]


def replays(node: Json, compiled: Compiled) -> Iterator[tuple[str, Replay]]:
    name, machine = node["name"], model.wanted(node, compiled.site)
    names_by_mac = {port["mac"]: port["name"] for port in node["ports"]}

    def install(present: list[cards.Card], scratch: Path) -> Iterator[str]:
        kickstart = (compiled.parts / f"kickstart/{name}.ks").read_text()
        if anaconda.script(kickstart, "pre").strip() not in whole.read_text():
            yield "the real file lacks the ports' part of %pre"
        if anaconda.script(kickstart, "post").removeprefix("set -e").strip() not in whole.read_text():
            yield "the real file lacks the ports' part of %post"
        arguments = json.loads((compiled.parts / f"arguments/{name}.json").read_text())
        # Only a machine that has the boot port's MAC is offered the arguments.
        boot_macs = {port["mac"] for port in node["ports"] if port["boot"]}
        if all(card.mac not in boot_macs for card in present) or "inst.ks=" not in " ".join(arguments):
            arguments = []
        installation = anaconda.Installation(kickstart, arguments, machine, compiled.excuses("kickstart"))
        yield from anaconda.faults(installation, present, scratch)

    def boot_image(renderer: str, scratch: Path) -> Iterator[str]:
        build, is_lost = images.RENDERERS[renderer]
        built = build(yaml.safe_load(image_file.read_text()), scratch, names_by_mac)
        return model.differences(machine, built, compiled.excuses("cloud-init", is_lost))

    def autoinstall(scratch: Path) -> Iterator[str]:
        document = yaml.safe_load(answers.read_text())["autoinstall"]["network"]
        return model.differences(machine, images.netplan(document, scratch), compiled.excuses("autoinstall"))

    answers = compiled.out / f"autoinstall/{name}/user-data"
    # The kickstart file of a node with another installer is only a comment.
    if (whole := compiled.out / f"kickstart/{name}.ks").exists() and not answers.exists():
        for where, present in cards.machines(node):
            yield f"kickstart {where}", partial(install, present)
    if (image_file := compiled.out / f"cloud-init/{name}/network-config").exists():
        is_ubuntu = (node["os"]["name"] or "").startswith("ubuntu")
        for renderer in ["netplan"] if is_ubuntu else images.RENDERERS:
            yield f"cloud-init's {renderer} renderer", partial(boot_image, renderer)
    if answers.exists():
        yield "autoinstall", autoinstall


def faults_of(replay: Replay) -> list[str]:
    faults: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        try:
            faults.extend(replay(Path(scratch)))
        except programs.Refused as refusal:
            faults.append(f"refused: {refusal}")
    return faults


def main(rackc: str, *given: str) -> int:
    passed = failed = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        programs.unpack(scratch)
        projects = [Path(project) for project in given] or [
            *sorted(file.parent for file in TESTDATA.glob("*/rackc.yaml")),
            *(wirings.write(seed, scratch / f"wiring-{seed}") for seed in range(WIRINGS))]
        for number, project in enumerate(projects):
            try:
                compiled = compile_project(os.path.abspath(rackc), project, scratch / str(number))
            except programs.Refused as refusal:
                print(f"FAIL {project.name} does not compile: {refusal}")
                failed += 1
                continue
            for node in compiled.site["nodes"]:
                for label, replay in replays(node, compiled):
                    faults = faults_of(replay)
                    for fault in faults:
                        print(f"FAIL {project.name}, {node['name']}, {label}: {fault}", flush=True)
                    passed, failed = passed + (not faults), failed + bool(faults)
    print(f"{passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
