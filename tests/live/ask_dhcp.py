#!/usr/bin/python3
"""Asks for a lease as firmware does, and prints the offer: ask_dhcp.py DEVICE 4|6 [TYPE [ipxe]]

TYPE is the client's number in IANA's list of processor architecture types.
"""

import socket
import struct
import sys
from pathlib import Path

COOKIE = bytes([99, 130, 83, 99])
HTTP_TYPES = (16, 19)


def exchange(family: socket.AddressFamily, device: str, request: bytes) -> bytes:
    is_ipv4 = family == socket.AF_INET
    own_port, server = (68, ("255.255.255.255", 67)) if is_ipv4 else (546, ("ff02::1:2", 547))
    with socket.socket(family, socket.SOCK_DGRAM) as client:
        client.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, device.encode())
        client.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        client.bind(("", own_port))
        client.settimeout(2)
        for _ in range(5):
            client.sendto(request, server)
            try:
                return client.recv(1500)
            except TimeoutError:
                continue
    sys.exit("no offer")


def options_in(data: bytes, header: str) -> dict[int, bytes]:
    found, size = {}, struct.calcsize(header)
    while len(data) >= size:
        code, length = struct.unpack(header, data[:size])
        found[code], data = data[size:size + length], data[size + length:]
    return found


def packed(options: dict[int, bytes], header: str) -> bytes:
    return b"".join(struct.pack(header, code, len(value)) + value for code, value in options.items())


def ask_ipv4(device: str, mac: bytes, kind: int | None, is_ipxe: bool) -> list[str]:
    options = {53: b"\1", 55: bytes([1, 3, 60, 67, 121])}
    if kind is not None:
        client = "HTTPClient" if kind in HTTP_TYPES else "PXEClient"
        options |= {93: struct.pack("!H", kind), 60: f"{client}:Arch:{kind:05}".encode()}
    if is_ipxe:
        options[77] = b"iPXE"
    header = struct.pack("!BBBBIHH16x16s192x", 1, 1, 6, 0, 1, 0, 0x8000, mac)
    reply = exchange(socket.AF_INET, device, header + COOKIE + packed(options, "!BB") + b"\xff")
    offered = options_in(reply[240:], "!BB")
    texts = [offered.get(67, reply[108:236]), offered.get(60, b"")]
    return [socket.inet_ntoa(reply[16:20]), *(text.rstrip(b"\0").decode() for text in texts),
            offered.get(121, b"").hex()]


def ask_ipv6(device: str, mac: bytes, kind: int | None, is_ipxe: bool) -> list[str]:
    # Firmware names itself by a UUID, so the server has to find the MAC out by itself.
    options = {1: b"\0\4" + bytes(10) + mac, 3: bytes(12), 6: struct.pack("!H", 59)}
    if kind is not None:
        options[61] = struct.pack("!H", kind)
    if is_ipxe:
        options[15] = b"\0\4iPXE"
    offered = options_in(exchange(socket.AF_INET6, device, b"\1\0\0\1" + packed(options, "!HH"))[4:], "!HH")
    address = options_in(offered[3][12:], "!HH")[5][:16]
    return [socket.inet_ntop(socket.AF_INET6, address), offered.get(59, b"").decode(),
            offered.get(16, b"")[6:].decode()]


def main() -> None:
    device, version, *client = sys.argv[1:]
    mac = bytes.fromhex(Path(f"/sys/class/net/{device}/address").read_text().replace(":", ""))
    ask = ask_ipv4 if version == "4" else ask_ipv6
    print(*filter(None, ask(device, mac, int(client[0]) if client else None, "ipxe" in client)))


if __name__ == "__main__":
    main()
