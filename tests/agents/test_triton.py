"""The `triton` target's apply.sh against the stand-in agent."""

import random
import shutil
import subprocess
from typing import Any

from .loopback import ProjectTest, Reply
from .triton_agent import Agent, Object

SERVER = "564df87e-0000-4000-8000-000000000001"
TWO_NODES: Object = {"web": {"networks": ["a"]}, "db": {"disks": ["9GiB", "5GiB"]}}


def essentials(value: Any) -> Any:
    """A VM without the values that mean the same as no value, and with its NICs in one order."""
    if isinstance(value, dict):
        kept = {key: it for key, it in value.items() if it and (key, it) != ("mtu", 1500)}
        if "nics" in kept:
            kept["nics"] = sorted(kept["nics"], key=lambda nic: nic["mac"])
        return {key: essentials(it) for key, it in kept.items()}
    return [essentials(it) for it in value] if isinstance(value, list) else value


class Apply(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.agent = self.start(Agent(SERVER))

    def plan(self, nodes: Object, **settings: Any) -> None:
        server = {"uuid": SERVER, "address": "127.0.0.1", "port": self.agent.server_port}
        networks = {
            "a": {"cidr": "10.1.0.0/24", "nat": True},
            "b": {"cidr": ["10.2.0.0/24", "fd00::/64"], "vlan": 20, "mtu": 9000},
        }
        triton = {
            "owner": "930896af-0000-4000-8000-000000000001",
            "compute_nodes": {"cn1": server},
            "default_image": "0d9c7a52-0000-4000-8000-000000000009",
            "default_nic_tag": "external",
        }
        project = {"networks": networks, "nodes": nodes, "triton": triton | settings}
        self.compile(project, "triton,ir")

    def plan_change(self, nodes: Object, **settings: Any) -> None:
        shutil.copy(self.folder / "out/ir/model.json", self.folder / "applied.json")
        self.plan(nodes, previous="applied.json", **settings)

    def apply(self, *flags: str, typed: str = "", status: int = 0) -> str:
        ran = self.run_program(["out/triton/apply.sh", *flags], typed)
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran.stdout + ran.stderr

    def aliases(self) -> set[str]:
        return {vm["alias"] for vm in self.agent.vms.values()}

    def test_tasks_run_in_order_and_only_once(self) -> None:
        self.plan(TWO_NODES)
        subprocess.run(["shellcheck", self.folder / "out/triton/apply.sh"], check=True)
        self.assertIn("[3/3] cn1: create db\n", self.apply("--dry-run"))
        self.assertEqual(self.agent.received, [])
        self.assertIn("[2/3] cn1: create web ... ok\n", self.apply())
        self.assertIn("Nothing to do", self.apply())
        self.assertEqual(self.agent.received, ["image_ensure_present", *["machine_create"] * 2])
        self.assertIn("VM already exists", self.apply("--restart", status=1))

    def test_each_failure_stops_the_run_and_the_next_resumes(self) -> None:
        faults: list[tuple[Reply, str]] = [
            ((500, {"error": "out of space", "details": {"restCode": "X"}}), "500: out of space"),
            ((409, {"code": "InvalidArgument", "message": "no"}), "409: InvalidArgument: no"),
            ((503, {"code": "ServiceUnavailable", "message": "paused"}), "Unavailable: paused"),
            ((404, None), "404: no message"),
            ((502, "Bad Gateway"), "Bad Gateway"),
            ((0, None), "No answer from"),
        ]
        self.plan(TWO_NODES)
        for index, (fault, message) in enumerate(faults):
            self.agent.faults[1 + index] = fault
            self.assertIn(message, self.apply(status=1))
            self.assertEqual((len(self.agent.received), self.aliases()), (2 + index, set()))
        self.apply()
        self.assertEqual(self.aliases(), {"web", "db"})
        self.assertEqual(self.agent.received.count("image_ensure_present"), 1)

    def test_a_mended_plan_resumes(self) -> None:
        self.plan(TWO_NODES)
        self.agent.faults[2] = (500, {"error": "out of memory"})
        self.apply(status=1)
        self.plan(TWO_NODES | {"db": {"memory": "1GiB"}})
        self.assertNotIn("create web", self.apply())
        self.assertEqual(self.aliases(), {"web", "db"})

    def test_a_task_can_be_skipped(self) -> None:
        self.plan(TWO_NODES)
        self.agent.faults[1] = (500, {"error": "exists"})
        self.apply(status=1)
        self.assertIn("create web ... skipped", self.apply("--skip"))
        self.assertEqual(self.aliases(), {"db"})

    def test_nothing_is_lost_or_stopped_without_a_yes(self) -> None:
        self.plan(TWO_NODES)
        self.apply()
        self.plan_change({"db": {"disks": ["9GiB"]}})
        for typed in ["", "\n", "y\n", "no\n"]:
            self.assertIn("deletes the disk disk2 of db", self.apply(typed=typed, status=1))
            self.assertEqual(len(self.agent.received), 3)
        self.assertIn("deletes web with all its disks", self.apply(typed="yes\n", status=1))
        self.assertEqual((self.aliases(), len(self.agent.running)), ({"web", "db"}, 2))
        self.apply(typed="yes\n")
        self.assertEqual(self.aliases(), {"db"})

    def test_one_yes_does_not_cover_the_next_loss(self) -> None:
        self.plan({"web": {}, "db": {}, "cache": {}})
        self.apply()
        self.plan_change({"cache": {}})
        self.apply(typed="yes\n", status=1)
        self.assertEqual(len(self.aliases()), 2)

    def test_a_change_can_be_undone_and_made_again(self) -> None:
        self.plan({"web": {"memory": "1GiB"}})
        self.apply()
        for size in [2, 1, 2]:
            self.plan_change({"web": {"memory": f"{size}GiB"}})
            self.apply()
            self.assertEqual([vm["ram"] for vm in self.agent.vms.values()], [size * 1024])

    def test_every_request_is_accepted(self) -> None:
        image = {"name": "web", "version": "1", "imgapi_url": "http://imgapi.example.net"}
        data = {"dataset": "zones/a"}
        requests = [
            {"task": "machine_shutdown", "node": "web", "timeout": 30},
            {"task": "machine_boot", "node": "web"},
            {"task": "machine_reboot", "node": "web", "force": True},
            {"task": "machine_create_image", "node": "web", "image": image},
            {"task": "zfs_create_dataset", **data},
            {"task": "zfs_set_properties", **data, "properties": {"note": "it's $(odd) \\n"}},
            {"task": "zfs_get_properties", **data, "property_names": ["note"]},
            {"task": "zfs_snapshot_dataset", **data, "snapshot": "one"},
            {"task": "zfs_rollback_dataset", **data, "snapshot": "one"},
            {"task": "zfs_clone_dataset", **data, "snapshot": "one", "to": "zones/b"},
            {"task": "zfs_rename_dataset", "dataset": "zones/b", "to": "zones/c"},
            {"task": "zfs_destroy_dataset", "dataset": "zones/c"},
            {"task": "zfs_list_datasets"},
            {"task": "zfs_list_pools"},
        ]
        self.plan(TWO_NODES, requests=requests, brand="kvm")
        self.assertIn('"name": "zones/a@one"', self.apply("--yes"))
        self.assertEqual(self.agent.datasets["zones/a"], {"note": "it's $(odd) \\n"})

    def test_changes_end_where_a_fresh_creation_does(self) -> None:
        choose = random.Random(9)

        def node() -> Object:
            return {
                "memory": choose.choice(["1GiB", "2GiB"]),
                "networks": choose.sample(["a", "b"], choose.randrange(3)),
                "disks": choose.choices(["8GiB", "9GiB"], k=choose.choice([1, 2, 3, 10])),
                "attributes": {key: choose.choice("xy") for key in choose.sample("klm", 2)},
            }

        def nodes() -> Object:
            return {name: node() for name in choose.sample("pqrs", 3)}

        self.plan(nodes())
        self.apply()
        for _ in range(15):
            wanted = nodes()
            self.plan_change(wanted)
            self.apply("--yes")
            self.assertEqual(self.agent.running, self.agent.vms.keys())
            changed, self.agent.vms = self.agent.vms, {}
            self.plan(wanted)
            self.apply("--restart")
            self.assertEqual(essentials(changed), essentials(self.agent.vms))
