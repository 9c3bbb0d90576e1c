"""Runs an OpenStack program: launch NAME [PORT] ARGUMENT...

Debian ships most console scripts only in the packages that start daemons.
"""

import gc
import sys
from importlib.metadata import entry_points

gc.set_threshold(50000, 20, 100)  # Trades memory for time.
sys.argv.pop(0)
(entry,) = (entry_points(name=sys.argv[0], group="console_scripts")
            or entry_points(name=sys.argv[0], group="wsgi_scripts"))
if entry.group == "console_scripts":
    sys.exit(entry.load()())
else:
    # A console script must patch these for eventlet before anything imports them.
    import socketserver
    from wsgiref import simple_server

    class Server(socketserver.ThreadingMixIn, simple_server.WSGIServer):
        request_queue_size = 256

    simple_server.make_server("127.0.0.1", int(sys.argv.pop(1)), entry.load()(), Server).serve_forever()
