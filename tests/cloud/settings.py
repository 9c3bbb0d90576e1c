"""The services' configuration."""

import os
from pathlib import Path

from .state import AUTH_URL, HOST, PASSWORD, RUN, STATE

Sections = dict[str, dict[str, object]]


def settings() -> dict[str, Sections]:
    """Each service's configuration. Their defaults listen on every address."""
    login: dict[str, object] = dict(
        auth_type="password", auth_url=AUTH_URL, username="admin", password=PASSWORD,
        user_domain_id="default")
    admin = dict(login, project_name="admin", project_domain_id="default")

    def database(name: str) -> dict[str, object]:
        return dict(connection=f"mysql+pymysql://root@{HOST}/{name}", max_overflow=100)

    def service(name: str, default: dict[str, object], **more: dict[str, object]) -> Sections:
        common = dict(transport_url=f"rabbit://guest:guest@{HOST}/", host="cloud", my_ip=HOST,
                      state_path=RUN / name, rpc_response_timeout=300)
        return dict(
            DEFAULT=common | default, database=database(name),
            # Cinder lets only a service detach a volume.
            keystone_authtoken=dict(admin, www_authenticate_uri=AUTH_URL, interface="public",
                                    service_token_roles="admin"),
            oslo_concurrency=dict(lock_path=RUN / name),
            # A busy machine misses heartbeats.
            oslo_messaging_rabbit=dict(heartbeat_timeout_threshold=0), **more)

    def paste(name: str) -> Path:
        return next((STATE / "paste" / name).rglob("*api-paste.ini"))

    def unlimited(names: str) -> dict[str, object]:
        return dict.fromkeys(names.split(), -1)

    keys: dict[str, object] = dict(key_repository=RUN / "keystone")
    return dict(
        keystone=dict(
            database=database("keystone"), fernet_tokens=keys, fernet_receipts=keys,
            credential=keys, identity=dict(password_hash_rounds=4), token=dict(expiration=86400),
            cache=dict(enabled=True, backend="oslo_cache.dict")),
        placement=service("placement", {}, placement_database=database("placement")),
        glance=service(
            "glance", dict(bind_host=HOST, workers=0),
            paste_deploy=dict(flavor="keystone", config_file=paste("glance")),
            glance_store=dict(filesystem_store_datadir=RUN / "glance")),
        neutron=service(
            "neutron",
            dict(bind_host=HOST, api_workers=0, rpc_workers=0, rpc_state_report_workers=0,
                 # By default, ports wait minutes for one another's row locks, and then Heat's idle
                 # connections fill all of the server's 100 places.
                 wsgi_default_pool_size=3, wsgi_keep_alive=False,
                 api_paste_config=paste("neutron"), core_plugin="ml2",
                 service_plugins="router,trunk", agent_down_time=86400,
                 # A DHCP agent gets no networks unless its host has a switch agent too.
                 host="host-nova", dhcp_driver="cloud.idle_dhcp.Driver",
                 interface_driver="neutron.agent.linux.interface.NullDriver"),
            ml2=dict(type_drivers="flat,vlan,vxlan", tenant_network_types="vxlan",
                     mechanism_drivers="openvswitch", extension_drivers="port_security"),
            ml2_type_vxlan=dict(vni_ranges="1:1000"), nova=admin,
            quotas=unlimited("quota_network quota_subnet quota_port quota_router quota_floatingip")),
        nova=service(
            "nova",
            dict(osapi_compute_listen=HOST, osapi_compute_workers=1, enabled_apis="osapi_compute",
                 compute_driver="fake.FakeDriver", service_down_time=86400,
                 initial_ram_allocation_ratio=100, allow_resize_to_same_host=True),
            api_database=database("nova_api"), wsgi=dict(api_paste_config=paste("nova")),
            conductor=dict(workers=1), scheduler=dict(workers=1), vnc=dict(enabled=False),
            neutron=admin, placement=admin, service_user=dict(admin, send_service_user_token=True),
            quota=unlimited("instances cores ram")),
        cinder=service(
            "cinder",
            dict(osapi_volume_listen=HOST, osapi_volume_workers=1, api_paste_config=paste("cinder"),
                 enabled_backends="fake", service_down_time=86400,
                 scheduler_default_filters="AvailabilityZoneFilter")
            | unlimited("quota_volumes quota_gigabytes"),
            fake=dict(volume_driver="cloud.idle_volumes.Driver",
                      target_helper="fake"), nova=admin),
        heat=service(
            "heat",
            # Heat would try a failed resource six times, and poll so many servers at once that
            # Neutron has no time left to bind their ports.
            dict(num_engine_workers=1, action_retry_limit=0, executor_thread_pool_size=8,
                 max_resources_per_stack=os.environ.get("CLOUD_MAX_RESOURCES", 1000),
                 heat_metadata_server_url=f"http://{HOST}:8000"),
            heat_api=dict(bind_host=HOST, workers=1), trustee=login,
            paste_deploy=dict(api_paste_config=paste("heat")),
            clients_keystone=dict(auth_uri=AUTH_URL),
            # Neutron is the bottleneck, and without this Heat asks it the same things repeatedly.
            cache=dict(enabled=True, backend="oslo_cache.dict")),
    )
