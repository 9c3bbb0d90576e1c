"""Brings up an empty cloud."""

import configparser
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from .api import api, session
from .processes import DAEMONS, LAUNCH, manage, serve, spawn, sql, wait, wait_for_port
from .settings import settings
from .state import AUTH_URL, HOST, PASSWORD, RUN
from .stock import FLAVORS, add_flavor, add_host

# Service type: port and path.
ENDPOINTS = {
    "network": (9696, ""),
    "compute": (8774, "/v2.1"),
    "placement": (8778, ""),
    "image": (9292, ""),
    "volumev3": (8776, "/v3/%(project_id)s"),
    "orchestration": (8004, "/v1/%(project_id)s"),
}


def start_queue_and_database() -> None:
    # The wrapper in /usr/sbin would change to another user and to the machine's own folders.
    DAEMONS["rabbitmq"] = spawn(
        "rabbitmq", "/usr/lib/rabbitmq/bin/rabbitmq-server", RABBITMQ_NODENAME="rabbit@localhost",
        RABBITMQ_NODE_IP_ADDRESS=HOST, ERL_EPMD_ADDRESS=HOST, RABBITMQ_LOGS="-",
        RABBITMQ_LOG_BASE=str(RUN / "log"), RABBITMQ_MNESIA_BASE=str(RUN / "rabbitmq"),
        RABBITMQ_ENABLED_PLUGINS_FILE=str(RUN / "rabbitmq-plugins"),
        RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="-kernel inet_dist_use_interface {127,0,0,1}")
    # The data is thrown away, so it is kept in memory, in a mount that ends with the namespace.
    (RUN / "mariadb").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", RUN / "mariadb"], check=True)
    DAEMONS["mariadb"] = spawn(
        "mariadb", "mariadbd", "--no-defaults", "--user=root", f"--datadir={RUN / 'mariadb'}",
        f"--bind-address={HOST}", "--socket=socket", "--skip-grant-tables", "--max-connections=1000",
        "--character-set-server=utf8")
    wait_for_port(3306)


def start_keystone() -> None:
    """Start Keystone with the catalogue, and `demo`: an ordinary member, who owns the stacks."""
    manage("keystone-manage", "db_sync")
    manage("keystone-manage", "fernet_setup", "--keystone-user=root", "--keystone-group=root")
    manage("keystone-manage", "bootstrap", f"--bootstrap-password={PASSWORD}",
           f"--bootstrap-public-url={AUTH_URL}", f"--bootstrap-internal-url={AUTH_URL}")
    DAEMONS["keystone"] = spawn("keystone", *LAUNCH, "keystone-wsgi-public",
                                5000, OS_KEYSTONE_CONFIG_FILES=str(RUN / "keystone.conf"))
    wait_for_port(5000)

    def add(kind: str, **fields: object) -> str:
        return str(api("identity", "POST", f"/{kind}s", {kind: fields})[kind]["id"])

    for kind, (port, path) in ENDPOINTS.items():
        add("endpoint", service_id=add("service", type=kind, name=kind), interface="public",
            url=f"http://{HOST}:{port}{path}")
    project, user = add("project", name="demo"), add("user", name="demo", password=PASSWORD)
    role = api("identity", "GET", "/roles?name=member")["roles"][0]["id"]
    api("identity", "PUT", f"/projects/{project}/users/{user}/roles/{role}")
    session.cache_clear()  # The first token's catalogue was empty.


def migrate_nova() -> None:
    manage("nova-manage", "api_db", "sync")
    manage("nova-manage", "cell_v2", "map_cell0")
    manage("nova-manage", "cell_v2", "create_cell")
    manage("nova-manage", "db", "sync")


def add_stock() -> None:
    add_host("nova")
    for name in FLAVORS:
        add_flavor(name)
    body = {"network": {"name": "floating", "router:external": True}}
    network = api("network", "POST", "/v2.0/networks", body)["network"]["id"]
    api("network", "POST", "/v2.0/subnets", {"subnet": dict(
        network_id=network, cidr="198.18.0.0/24", ip_version=4, enable_dhcp=False)})
    wait("the DHCP agent",
         lambda: api("network", "GET", "/v2.0/agents?binary=neutron-dhcp-agent")["agents"])
    wait("a volume pool", lambda: api("volumev3", "GET", "/scheduler-stats/get_pools")["pools"])


def up() -> None:
    services = settings()
    for name, sections in services.items():
        (RUN / name).mkdir(mode=0o700)
        parser = configparser.ConfigParser(interpolation=None)
        parser.read_dict(sections)
        with (RUN / f"{name}.conf").open("w") as file:
            parser.write(file)
    start_queue_and_database()
    sql("".join(f"CREATE DATABASE {name};" for name in [*services, "nova_api", "nova_cell0"]))

    steps: list[Callable[[], None]] = [
        migrate_nova,
        lambda: manage("neutron-db-manage", "upgrade", "heads"),
        lambda: manage("cinder-manage", "db", "sync"),
        lambda: manage("glance-manage", "db", "sync"),
        lambda: manage("placement-manage", "db", "sync"),
        lambda: manage("heat-manage", "db_sync"),
    ]
    with ThreadPoolExecutor(len(steps)) as pool:
        results = pool.map(lambda step: step(), steps)
        start_keystone()  # Its client imports eventlet, after which another thread never joins.
        list(results)

    DAEMONS["placement"] = spawn("placement", *LAUNCH, "placement-api", 8778,
                                 OS_PLACEMENT_CONFIG_DIR=str(RUN))
    wait_for_port(5672)
    wait_for_port(8778)
    serve("neutron-server", "nova-conductor", "nova-scheduler", "nova-api", "glance-api",
          "cinder-api", "cinder-scheduler", "cinder-volume", "heat-api", "heat-engine")
    for port, _ in ENDPOINTS.values():
        wait_for_port(port)
    serve("neutron-dhcp-agent")
    add_stock()
