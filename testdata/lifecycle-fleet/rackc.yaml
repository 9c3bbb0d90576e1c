# One asset for each rule, named for it.
name: fleet
domain: dc1.example.net
networks:
  lan: {cidr: 10.30.0.0/24}
profiles:
  server: {networks: [lan], os: rocky9}
  cancelled: {profile: server, status: cancelled}
nodes:
  handed-over: {profile: server, status: new, role: web}
  not-handed-over: {profile: server, status: new}
  installing: {profile: server, status: provisioning, attributes: {NODECLASS: database}}
  ready-web: {profile: server, status: provisioned, role: web}
  ready-db: {profile: server, status: provisioned, attributes: {NODECLASS: database}}
  unreachable: {status: provisioned}
  moved: {profile: server, attributes: {RACK_POSITION: r1-u07, SYSTEM_COST: 310}}
  vanished: {profile: server}
  reclaimed: {profile: cancelled, attributes: {POWER_STATUS: cleaned}}
  running: {profile: cancelled, bmc: 10.31.0.10}
  off-for-hours: {profile: cancelled, attributes: {POWER_STATUS: on, POWER_STATUS_AT: 2026-03-10T02:00:00Z}}
  off-for-a-day: {profile: cancelled, attributes: {POWER_STATUS: on, POWER_STATUS_AT: 2026-03-09T12:00:00Z}}
  off-since-when: {profile: cancelled, attributes: {POWER_STATUS: on}}
  to-wipe: {profile: cancelled, attributes: {POWER_STATUS: cleaning, POWER_STATUS_AT: 2026-03-09T09:00:00Z}}
  wiping: {profile: cancelled, attributes: {POWER_STATUS: cleaning2, POWER_STATUS_AT: 2026-03-09T09:00:00Z}}
  clean: {profile: cancelled, attributes: {POWER_STATUS: cleaned}}
  silent-1: {profile: cancelled, attributes: {POWER_STATUS: unknown, POWER_STATUS_AT: 2026-03-09T09:00:00Z}}
  silent-2: {profile: cancelled, attributes: {POWER_STATUS: unmanaged1, POWER_STATUS_AT: 2026-03-09T09:00:00Z}}
  silent-3: {profile: cancelled, attributes: {POWER_STATUS: unmanaged2, POWER_STATUS_AT: 2026-03-09T09:00:00Z}}
  given-up: {profile: cancelled, attributes: {POWER_STATUS: unmanaged}}

lifecycle:
  now: 2026-03-10T12:00:00Z
  provider: provider/rackc.yaml
  nagios_url: https://nagios.example.net/nagios
  opentsdb_url: https://tsdb.example.net
  checks:
    database:
      scheduler: grep -q '\[mq-deadline\]' /sys/block/sda/queue/scheduler
