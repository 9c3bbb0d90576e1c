#!/usr/bin/python3
"""Carries one VLAN between two tap devices, tagged on the first: untag.py TRUNK ACCESS VLAN

The host's own kernel may have no VLANs.
"""

import fcntl
import os
import select
import struct
import sys

TUNSETIFF = 0x400454CA
TAP_WITHOUT_HEADER = 0x1002


def open_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH", name.encode(), TAP_WITHOUT_HEADER))
    return tap


def main() -> None:
    trunk, access = open_tap(sys.argv[1]), open_tap(sys.argv[2])
    tag = struct.pack("!HH", 0x8100, int(sys.argv[3]))
    while True:
        for tap in select.select([trunk, access], [], [])[0]:
            frame = os.read(tap, 65536)
            if tap == access:
                os.write(trunk, frame[:12] + tag + frame[12:])
            elif frame[12:16] == tag:
                os.write(access, frame[:12] + frame[16:])


if __name__ == "__main__":
    main()
