"""A real playbook against the Ansible inventory, on a local connection."""

import json

from .machines import HERE, Site, call, expect

SEEN = {
    "one": [
        "ops",
        "node",
        "1.30",
        "s3{{cr}}et",
        ["{{ 6 * 7 }}", {"deep": "{% if true %}x{% endif %}"}, "two\nlines {# kept #}", False],
        {"url": "http://10.7.0.2:81"},
        {"jinja": "{{ 6 * 7 }}"},
    ],
    "two": ["ops", "profile", "1.30", "s3{{cr}}et", 0, 0, {}],
}


def run() -> None:
    site = Site(HERE / "ansible", "--deny-warnings")
    call(
        "env",
        "ANSIBLE_REMOTE_TMP=/run/ansible",
        "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3",
        "ansible-playbook",
        "-i",
        site.out / "inventory/ansible.yaml",
        site.folder / "play.yaml",
    )
    expect(
        "a playbook sees the model's text as it is, and only the expression evaluated",
        SEEN,
        lambda: {file.stem: json.loads(file.read_text()) for file in site.folder.glob("*.json")},
        at_once=True,
    )
