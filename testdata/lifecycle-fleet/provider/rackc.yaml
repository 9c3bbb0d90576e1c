nodes:
  handed-over: {}
  not-handed-over: {status: incomplete}
  installing: {}
  ready-web: {}
  ready-db: {}
  unreachable: {}
  moved: {attributes: {RACK_POSITION: r2-u11, ROOM: hall-b, SYSTEM_COST: 340}}
  running: {}
  off-for-hours: {}
  off-for-a-day: {}
  off-since-when: {}
  to-wipe: {}
  wiping: {}
  clean: {}
  silent: {count: 3}
  given-up: {}
  delivered: {}
  spare: {status: incomplete}
