"""A web server that says who it is: backend.py NAME PORT... A port may be `PORT:CERTIFICATE`."""

import itertools
import json
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer, ThreadingMixIn

serials = itertools.count()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        body = json.dumps(
            {
                "node": sys.argv[1],
                "serial": next(serials),
                "client": self.headers["X-Forwarded-For"],
                "scheme": self.headers["X-Forwarded-Proto"],
            }
        ).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingMixIn, HTTPServer):
    request_queue_size = 64

    def server_bind(self) -> None:
        """HTTPServer's own would look the machine's name up."""
        TCPServer.server_bind(self)

    def handle_error(self, *_: object) -> None:
        """A health check hangs up without a word."""


def main() -> None:
    for argument in sys.argv[2:]:
        port, _, certificate = argument.partition(":")
        server = Server(("", int(port)), Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(
                server.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=server.serve_forever).start()


if __name__ == "__main__":
    main()
