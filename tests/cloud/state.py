"""Where the cloud keeps its files, and how it is reached."""

import os
import sys
from pathlib import Path

STATE = Path(os.environ.get("CLOUD_STATE") or sys.exit("Set CLOUD_STATE to a folder.")).resolve()
RUN = STATE / "run"
HOST = "127.0.0.1"
PASSWORD = "test"
AUTH_URL = f"http://{HOST}:5000/v3"
HERE = Path(__file__).resolve().parent
TIMEOUT = int(os.environ.get("CLOUD_TIMEOUT", "600"))
LOGIN = dict(OS_AUTH_URL=AUTH_URL, OS_USERNAME="demo", OS_PASSWORD=PASSWORD, OS_PROJECT_NAME="demo",
             OS_USER_DOMAIN_ID="default", OS_PROJECT_DOMAIN_ID="default")
