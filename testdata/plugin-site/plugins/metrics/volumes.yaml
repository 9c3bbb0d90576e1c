volumes:
  - id: journal
    type: partition
    min_size: 2048
    mount: /srv/journal
    file_system: ext4
  - id: series
    type: vg
    min_size: {generator: calc_gb_to_mb, generator_args: [50]}
    volumes:
      - {type: lv, name: index, mount: /srv/index, file_system: ext4, size: 8192}
      - type: lv
        name: data
        mount: /srv/series
        file_system: xfs
        size: {generator: calc_total_vg, generator_args: [series]}

volumes_roles_mapping:
  metrics-store:
    - {id: os, allocate_size: min}
    - {id: journal, allocate_size: min}
    - {id: logs, allocate_size: all}
    - {id: series, allocate_size: full-disk}
