"""Installs OpenStack from Debian's packages."""

import os
import shutil
import subprocess
from pathlib import Path

from .state import STATE

PACKAGES = """python3-keystone python3-neutron python3-nova python3-placement python3-glance
    python3-cinder python3-heat python3-openstacksdk python3-pymysql
    python3-fixtures rabbitmq-server mariadb-server-core mariadb-client-core iproute2
    openssh-client""".split()


def install() -> None:
    """Install the packages, with a policy that forbids their daemons to start."""
    apt = ["apt-get", "-y", "-o", "DPkg::Lock::Timeout=600"]
    policy = Path("/usr/sbin/policy-rc.d")
    ours = not policy.exists()
    if ours:
        policy.write_text("#!/bin/sh\nexit 101\n")
        policy.chmod(0o755)
    try:
        subprocess.run([*apt, "update"], check=True)
        subprocess.run([*apt, "install", "--no-install-recommends", *PACKAGES], check=True,
                       env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    finally:
        if ours:
            policy.unlink()
    # The API pipelines come in packages that would configure the machine, so only unpack them.
    for name in "glance", "neutron", "nova", "cinder", "heat":
        folder = STATE / "paste" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        subprocess.run(["apt-get", "download", f"{name}-common"], cwd=folder, check=True)
        subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
