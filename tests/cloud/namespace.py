"""The network and PID namespaces that the cloud lives in."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from .processes import wait
from .state import HERE, RUN, STATE

HOLDER = STATE / "holder"


def identity(pid: str) -> str:
    """A process's id and start time, which tell it from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ""
    return "" if fields[0] == "Z" else f"{pid} {fields[19]}"


def holder() -> str | None:
    """The id of the process that holds the namespaces, if it runs."""
    saved = HOLDER.read_text().split() if HOLDER.exists() else []
    return saved[0] if saved and identity(saved[0]).split() == saved else None


def hold() -> None:
    """Make the namespaces. When their first process ends, the kernel ends all the others."""
    if holder():
        sys.exit("The cloud is up already.")
    shutil.rmtree(RUN, ignore_errors=True)
    (RUN / "log").mkdir(parents=True)
    process = subprocess.Popen(
        ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--fork", "--kill-child", "sh", "-c",
         "ip link set lo up && hostname localhost && echo ready && sleep infinity"],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        start_new_session=True)
    assert process.stdout
    if (line := process.stdout.readline()) != b"ready\n":
        sys.exit(line.decode())
    HOLDER.write_text(identity(str(process.pid)))


def enter() -> None:
    """Run this command again inside the namespaces, without the caller's proxies or clouds."""
    ns = f"/proc/{holder() or sys.exit('The cloud is not up.')}/ns"
    environment = dict(
        PATH="/usr/sbin:/usr/bin:/sbin:/bin", LANG="C.UTF-8", HOME=str(RUN), PYTHONPATH=str(HERE.parent),
        PYTHONWARNINGS="ignore", CLOUD_STATE=str(STATE), CLOUD_INSIDE="1",
        PYTHONDONTWRITEBYTECODE="1")
    settings = {name: value for name, value in os.environ.items() if name.startswith("CLOUD_")}
    os.execvpe("nsenter", [
        "nsenter", f"--net={ns}/net", f"--uts={ns}/uts", f"--mount={ns}/mnt",
        f"--pid={ns}/pid_for_children", f"--wd={Path.cwd()}", sys.executable,
        "-m", "cloud", *sys.argv[1:]], settings | environment)


def down() -> None:
    if pid := holder():
        first = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0]
        os.kill(int(first), signal.SIGKILL)
        wait("the namespace to empty", lambda: not holder())
    HOLDER.unlink(missing_ok=True)
