"""Every project in testdata/, given to the checks of keepalived, Kea, Prometheus and HAProxy."""

import sys

from .machines import HERE, Site, call, expect

CHECKS = {
    "keepalived/*/keepalived.conf": ["keepalived", "--config-test", "--use-file"],
    "kea/kea-dhcp4.conf": ["kea-dhcp4", "-t"],
    "kea/kea-dhcp6.conf": ["kea-dhcp6", "-t"],
    "prometheus/prometheus.yml": ["promtool", "check", "config"],
}


def run() -> None:
    used, balancers = set(), []
    for project in sorted(HERE.parent.parent.glob("testdata/*/rackc.yaml")):
        # Kea's check looks for the interfaces that the file names.
        site = Site(
            project.parent,
            "-t",
            "ir,haproxy,keepalived,kea,prometheus",
            "--set",
            "settings.kea.interfaces=[lo]",
        )
        for pattern, command in CHECKS.items():
            for file in site.out.glob(pattern):
                call(*command, file)
                used.add(pattern)
        balancers += [site.out] if any(site.out.glob("haproxy/*/haproxy.cfg")) else []
    expect("each program accepts the examples' files", set(CHECKS), lambda: used, at_once=True)
    call(sys.executable, HERE.parent / "judge/judge", *balancers)
