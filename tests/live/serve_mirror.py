#!/usr/bin/python3
"""Serve FOLDER/HOST/PATH over HTTPS on loopback: serve_mirror.py FOLDER CERTIFICATE KEY

It honours `Range: bytes=N-`. While FOLDER/break-off-at holds a number, it sends only that many bytes.
"""

import ssl
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        folder = Path(sys.argv[1])
        file, limit = folder / f"{self.headers['Host']}{self.path}", folder / "break-off-at"
        if not file.is_file():
            self.send_error(404)
            return
        content, wanted = file.read_bytes(), self.headers["Range"]
        start = int(wanted.removeprefix("bytes=").removesuffix("-")) if wanted else 0
        self.log_message("Range: %s", wanted)
        self.send_response(206 if wanted else 200)
        if wanted:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        self.wfile.write(content[start : int(limit.read_text()) if limit.exists() else None])


def main() -> None:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[2], sys.argv[3])
    server = HTTPServer(("127.0.0.1", 443), Mirror)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
