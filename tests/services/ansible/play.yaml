- hosts: role_web_server:&public:&fleet
  gather_facts: false
  tasks:
    - ansible.builtin.copy:
        dest: "{{ playbook_dir }}/{{ inventory_hostname }}.json"
        content: >-
          {{ [ansible_user, level, version, db_password, plain | default(0), asked | default(0),
          rackc.attributes] | to_json }}
