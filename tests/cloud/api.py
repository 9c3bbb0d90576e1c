"""Calls to the cloud."""

import sys
from functools import cache
from typing import Any

from .state import AUTH_URL, PASSWORD


@cache
def session(user: str) -> Any:
    from keystoneauth1.identity import v3
    from keystoneauth1.session import Session

    return Session(v3.Password(AUTH_URL, username=user, password=PASSWORD, project_name=user,
                               user_domain_id="default", project_domain_id="default"))


def api(service: str, method: str, path: str, body: object = None, user: str = "admin",
        **options: Any) -> Any:
    """Call an API, and exit with its answer if it refuses."""
    reply = session(user).request(path, method, json=body, raise_exc=False,
                                  endpoint_filter={"service_type": service}, **options)
    if not reply.ok:
        sys.exit(f"{method} {service} {path}: {reply.status_code} {reply.text[:1000]}")
    return reply.json() if reply.content and "json" in reply.headers["Content-Type"] else None


def heat(method: str, path: str, body: object = None) -> Any:
    return api("orchestration", method, path, body, "demo")
