"""Build one machine in each way, in scratch roots, and compare the results with the model.

Kickstart's `%post` and autoinstall's late commands run as they are. User data goes through
cloud-init's own splitting, merging, write_files and runcmd. `useradd` stands in for the accounts
that Anaconda and cloud-init make, and `chroot` for `curtin in-target`. No package is installed.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

JUDGE = Path(os.environ["TOOLS"]).with_name("rackc-judge")
sys.path += [str(JUDGE), f"{JUDGE}-cloud-init/usr/lib/python3/dist-packages"]

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBTqGCKXrQHgfu39cCkef+qy5nsnHwq6nBjENCK/Pw9z it's ops"
HOSTILE = ("%end\n  %include /x\n%ksappend y\n# no\n\n${x} $(id) `id` {{ a }} {% b %} 'q' \"d\" \\c \\\n"
           "\r%end\x0c%end\u2028%end\x85\x1b1 é\t100%s \n--rackc-part\n<redacted: /etc/key of rocky>")
FILES: dict[str, dict[str, Any]] = {
    "/etc/motd": {"content": HOSTILE},
    "/etc/empty": {"content": "", "mode": "0000"},
    "/etc/key": {"content": "hunter2 '$x'\n\n", "secret": True},
    "/etc/spaces": {"content": "  a \n\n b\n\n"},
    "/opt/new folder/it's $x": {"content": "no", "mode": "4750", "owner": "app:adm"},
    "/home/app/large": {"content": "é'\n" * 12_000, "owner": "app"},
}
RUN = ["cd /etc", "cat key >ran", "cat >>ran <<'END'\n%end\n${x} {{\nEND", "stat -c %U /home/app >>ran"]
RAN = FILES["/etc/key"]["content"] + "%end\n${x} {{\napp\n"
PACKAGES = ["containerd", "chrony"]
OWN_USER_DATA = "#cloud-config\n# é\npackages: [own]\nusers: [{name: own}]\nruncmd: [touch /own]\n"
Builder = Callable[[], None]


def model(run: list[str]) -> dict[str, Any]:
    server = {"networks": ["lan"], "packages": PACKAGES, "files": FILES, "run": run,
              "users": {"app": {"sudo": False}}}
    nodes = {"rocky": {"os": "rocky9"}, "ubuntu": {"os": "ubuntu24.04"}, "image": {"image": "a.qcow2"},
             "own": {"image": "a.qcow2", "user_data": OWN_USER_DATA}}
    return {"ssh_keys": [KEY], "networks": {"lan": {"nat": True}}, "profiles": {"server": server},
            "nodes": {name: {"profile": "server", **own} for name, own in nodes.items()}}


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL)


def add_account(name: str, keys: list[str]) -> None:
    call("useradd", "-m", name)
    Path(f"/home/{name}/.ssh").mkdir()
    Path(f"/home/{name}/.ssh/authorized_keys").write_text("".join(f"{key}\n" for key in keys))


def kickstart(text: str) -> Builder:
    from pykickstart import constants, parser, version

    handler = version.makeVersion("RHEL9")
    parser.KickstartParser(handler).readKickstartFromString(text)
    assert set(PACKAGES) <= set(handler.packages.packageList)

    def build() -> None:
        for user in handler.user.userList:
            keys = [line.key for line in handler.sshkey.sshUserList if line.username == user.name]
            add_account(user.name, keys)
        for script in handler.scripts:
            if script.type == constants.KS_SCRIPT_POST and script.inChroot:
                Path("/post").write_text(script.script)
                call(script.interp, "/post")
    return build


def autoinstall(text: str) -> Builder:
    config = yaml.safe_load(text)["autoinstall"]
    assert config["packages"] == PACKAGES

    def build() -> None:
        for command in config["late-commands"]:
            if command[:2] == ["curtin", "in-target"]:
                call(*command[command.index("--") + 1:])
    return build


def cloud_init(text: str, own_packages: list[str]) -> Builder:
    from cloudinit import helpers, user_data, util
    from cloudinit.config import cc_write_files
    from cloudinit.handlers.cloud_config import CloudConfigPartHandler

    paths = helpers.Paths({})
    merger = CloudConfigPartHandler(paths)
    merger.cloud_buf = {}
    for part in user_data.UserDataProcessor(paths).process(text.encode()).walk():
        if part.get_content_type() == "text/cloud-config":
            merger._merge_part(util.fully_decoded_payload(part), {})
    config = merger.cloud_buf
    assert config["packages"] == own_packages + PACKAGES

    def build() -> None:
        for user in [config.get("user"), *config["users"]]:
            if isinstance(user, dict):
                add_account(user["name"], user.get("ssh_authorized_keys", []))
        cc_write_files.write_files("write_files", config["write_files"], "root:root")
        Path("/runcmd").write_text(util.shellify(config["runcmd"]))
        call("/bin/sh", "/runcmd")
    return build


def enter_scratch_root(root: Path) -> None:
    """The host lends its programs, read-only."""
    for folder in ["usr", "dev", "proc", "root", "home", "etc/sudoers.d"]:
        (root / folder).mkdir(parents=True)
    for link in ["bin", "sbin", "lib", "lib64"]:
        (root / link).symlink_to(f"usr/{link}")
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/group").write_text("root:x:0:\nadm:x:4:\n")
    (root / "dev/null").touch()
    (root / "dev/stdin").symlink_to("/proc/self/fd/0")
    call("mount", "--bind", "-o", "ro", "/usr", root / "usr")
    call("mount", "--bind", "/dev/null", root / "dev/null")
    call("mount", "-t", "proc", "-o", "ro", "proc", root / "proc")
    os.chroot(root)
    os.chdir("/")


def compare_with_model() -> None:
    for name, wanted in FILES.items():
        path = Path(name)
        owner, _, group = wanted.get("owner", "root").partition(":")
        mode = int(wanted.get("mode", "600" if wanted.get("secret") else "644"), 8)
        assert path.read_bytes() == wanted["content"].encode(), name
        found = (path.owner(), path.group(), path.stat().st_mode & 0o7777)
        assert found == (owner, group or "root", mode), (name, found)
    assert Path("/etc/ran").read_text() == RAN
    assert Path("/home/rackc/.ssh/authorized_keys").read_text() == f"{KEY}\n"


def replay(way: str, scratch: Path) -> None:
    out = scratch / "out"
    if way == "heat":
        stack = yaml.safe_load((out / "heat/heat.yaml").read_text())
        build = cloud_init(stack["resources"]["image_server"]["properties"]["user_data"], [])
    elif way in ("image", "own"):
        text = (out / "cloud-init" / way / "user-data").read_text()
        build = cloud_init(text, ["own"] if way == "own" else [])
    elif way == "ubuntu":
        build = autoinstall((out / "autoinstall/ubuntu/user-data").read_text())
    else:
        build = kickstart((out / "kickstart/rocky.ks").read_text())
    enter_scratch_root(scratch / way)
    build()
    compare_with_model()
    assert Path("/own").exists() == (way == "own")


def main(rackc: str) -> int:
    failed = 0
    for title, run in [("builds the model", RUN), ("stops at a failed command", ["false", *RUN])]:
        with tempfile.TemporaryDirectory() as name:
            scratch = Path(name)
            (scratch / "rackc.yaml").write_text(json.dumps(model(run)))
            call(rackc, "compile", scratch, "-o", scratch / "out", "--format", "short",
                 "-t", "kickstart,autoinstall,cloud-init,heat")
            for way in ["rocky", "ubuntu", "image", "own", "heat"]:
                # The mounts end with the namespace, before the folder is removed.
                command = ["unshare", "--mount", "--net", sys.executable, "-B", __file__, way, name]
                environment = {**os.environ, "LC_ALL": "C.UTF-8"}
                done = subprocess.run(command, text=True, capture_output=True, env=environment)
                etc = scratch / way / "etc"
                has_stopped = (etc / "key").exists() and not (etc / "ran").exists()
                is_right = done.returncode == 0 if run is RUN else done.returncode != 0 and has_stopped
                print(f"ok   {way} {title}" if is_right else f"FAIL {way} {title}\n{done.stderr[-1500:]}")
                failed += not is_right
    return 1 if failed else 0


if __name__ == "__main__":
    if len(sys.argv) == 2:
        sys.exit(main(sys.argv[1]))
    replay(sys.argv[1], Path(sys.argv[2]))
