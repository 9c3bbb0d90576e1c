volumes:
  - id: 'starter-role'
    type: vg
    label: Data
    min_size: {generator: calc_gb_to_mb, generator_args: [1]}
    volumes:
      - type: lv
        name: data
        mount: /var/lib/starter-role
        file_system: xfs
        size: {generator: calc_total_vg, generator_args: ['starter-role']}

volumes_roles_mapping:
  'starter-role':
    - {id: os, allocate_size: min}
    - {id: 'starter-role', allocate_size: all}
