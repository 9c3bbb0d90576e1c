"""The `lifecycle` target's check scripts against stand-ins for SSH, Nagios and OpenTSDB."""

import subprocess

from .loopback import ProjectTest, Reply, Request, Server

SCRIPT = "out/lifecycle/checks/database.sh"

# Runs the command here, unless a file says that the host is down.
SSH = """#!/bin/sh
shift $(($# - 2))
if [ -e "down-$1" ]; then echo "connection refused" >&2; exit 255; fi
HOST=$1 exec sh -c "$2"
"""


class Monitors(Server):
    def __init__(self) -> None:
        super().__init__()
        self.hosts = {"db-1": "up", "db-2": "up"}
        self.services = {"db-1": {"ssh": "ok"}, "db-2": {"ssh": "ok"}}
        self.points = {"db-1": {"1": 0.1}, "db-2": {"1": 0.1}}

    def answer(self, request: Request) -> Reply:
        if request.path == "/api/query":
            for name, points in self.points.items():
                if request.query["m"] == f"sum:proc.loadavg.1min{{host={name}.example.net}}":
                    return 200, [{"dps": points}]
            return 400, {"error": {"message": "No such name for 'tagv'"}}
        if request.path != "/nagios/cgi-bin/statusjson.cgi":
            return 404, None
        name = request.query["hostname"]
        if name not in self.hosts:
            return 200, {"result": {"type_code": 6}, "data": {}}
        if request.query["query"] == "host":
            return 200, {"data": {"host": {"status": self.hosts[name]}}}
        return 200, {"data": {"servicelist": {name: self.services[name]}}}


class Checks(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.monitors = self.start(Monitors())
        ssh = self.folder / "bin/ssh"
        ssh.parent.mkdir()
        ssh.write_text(SSH)
        ssh.chmod(0o755)
        url = f"http://127.0.0.1:{self.monitors.server_port}"
        node = {"count": 2, "role": "database", "status": "provisioned", "networks": ["lan"]}
        self.settings = {
            "nagios_url": f"{url}/nagios/",
            "opentsdb_url": url,
            "checks": {"database": {"it's fast": 'test ! -e "slow-$HOST"'}},
        }
        self.project = {
            "domain": "example.net",
            "networks": {"lan": {"cidr": "192.0.2.0/24"}},
            "nodes": {"db": node | {"addresses": {"lan": 11}}},
            "lifecycle": self.settings,
        }
        self.compile(self.project, "lifecycle")

    def expect_second_to_fail(self, message: str) -> None:
        ran = self.run_program([SCRIPT])
        self.assertEqual((ran.returncode, ran.stdout), (1, "db-1\n"), ran.stderr)
        self.assertIn(f"FAILED  db-2: {message}", ran.stderr)

    def test_sound_hosts_pass(self) -> None:
        subprocess.run(["shellcheck", self.folder / SCRIPT], check=True)
        for named, passed in [([], "db-1\ndb-2\n"), (["db-2"], "db-2\n")]:
            ran = self.run_program([SCRIPT, *named])
            self.assertEqual((ran.returncode, ran.stdout), (0, passed), ran.stderr)
        self.assertEqual(self.run_program([SCRIPT, "web-1"]).returncode, 1)

    def test_no_ssh(self) -> None:
        (self.folder / "down-192.0.2.12").touch()
        self.expect_second_to_fail("ssh: connection refused")

    def test_the_class_has_its_own_test(self) -> None:
        (self.folder / "slow-192.0.2.12").touch()
        self.expect_second_to_fail("it's fast")

    def test_not_green(self) -> None:
        self.monitors.services["db-2"]["disk"] = "warning"
        self.expect_second_to_fail("nagios: disk is warning")
        self.monitors.hosts["db-2"] = "down"
        self.expect_second_to_fail("nagios: the host is down")
        del self.monitors.hosts["db-2"]
        self.expect_second_to_fail("nagios: the host is unknown to Nagios")

    def test_not_trending(self) -> None:
        self.monitors.points["db-2"] = {}
        self.expect_second_to_fail("trending: no data")
        del self.monitors.points["db-2"]
        self.expect_second_to_fail("trending: curl")

    def test_a_check_that_cannot_run_fails(self) -> None:
        del self.settings["nagios_url"]
        self.compile(self.project, "lifecycle")
        ran = self.run_program([SCRIPT])
        self.assertEqual((ran.returncode, ran.stdout), (1, ""))
        self.assertIn("set lifecycle.nagios_url", ran.stderr)
