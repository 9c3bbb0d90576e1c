"""What the tests of generated scripts share: a JSON server on loopback, and a project to compile."""

import json
import os
import subprocess
import tempfile
import threading
import unittest
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

# A status and a JSON body. The status 0 closes the connection without an answer.
Reply = tuple[int, Any]


@dataclass
class Request:
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


class Handler(BaseHTTPRequestHandler):
    server: "Server"

    def do_POST(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        status, reply = self.server.answer(Request(url.path, dict(parse_qsl(url.query)), headers, body))
        if status:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"" if reply is None else json.dumps(reply).encode())

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)

    def answer(self, request: Request) -> Reply:
        raise NotImplementedError


AnyServer = TypeVar("AnyServer", bound=Server)


class ProjectTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, server: AnyServer) -> AnyServer:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def compile(self, project: dict[str, Any], targets: str) -> None:
        (self.folder / "rackc.yaml").write_text(json.dumps(project))
        ran = self.run_program([os.environ["RACKC"], "compile", "-t", targets])
        self.assertEqual(ran.returncode, 0, ran.stderr)

    def run_program(self, command: list[str], typed: str = "") -> subprocess.CompletedProcess[str]:
        """Runs it in the project's folder, whose `bin` comes first on the path."""
        path = f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(
            command,
            cwd=self.folder,
            env={"PATH": path, "HOME": str(self.folder)},
            input=typed,
            capture_output=True,
            text=True,
            check=False,
        )
