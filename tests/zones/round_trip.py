#!/usr/bin/python3
"""Import each zone file, compile it, and compare what BIND reads: round_trip.py RACKC ORIGIN=FILE...

A file that BIND itself refuses is skipped. Ends with "N passed, M failed, K skipped".
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

Record = tuple[str, str, str, str]
# In the data of these types, letters are not part of a name, so their case counts.
TEXT_TYPES = {"TXT", "SPF", "CAA", "HINFO", "URI", "DNSKEY", "OPENPGPKEY"}


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")


def as_bind_reads(origin: str, file: Path) -> tuple[set[Record], int] | None:
    """The records, with the serial taken out of the SOA record and given beside them."""
    read = run(file.parent, "named-compilezone", "-q", "-i", "none", "-k", "ignore", "-n", "ignore",
               "-o", "-", origin, file)
    if read.returncode != 0:
        return None
    records, serial = set(), 0
    for line in read.stdout.splitlines():
        if line and not line.startswith(";"):
            name, ttl, _, kind, *data = line.split()
            if kind == "SOA":
                serial = int(data.pop(2))
            value = " ".join(data)
            records.add((name.lower(), ttl, kind, value if kind in TEXT_TYPES else value.lower()))
    return records, serial


def problems(rackc: Path, origin: str, file: Path, folder: Path,
             original: tuple[set[Record], int]) -> Iterator[str]:
    importing: list[str | Path] = ["import", file, "--origin", origin, "--format", "short"]
    steps: list[list[str | Path]] = [importing, ["compile", "--locked", "--format", "short"],
                                     [*importing, "--check"]]
    for step in steps:
        done = run(folder, rackc, *step)
        if done.returncode != 0:
            yield f"{step[0]} failed: {done.stderr[-400:]}{done.stdout[:400]}"
            return
    compiled = as_bind_reads(origin, folder / "out/dns" / f"{origin.replace('/', '-').lower()}.zone")
    if compiled is None:
        yield "BIND refuses the compiled zone"
        return
    yield from (f"lost {' '.join(record):.200}" for record in sorted(original[0] - compiled[0]))
    yield from (f"gained {' '.join(record):.200}" for record in sorted(compiled[0] - original[0]))
    if not 0 < (compiled[1] - original[1]) % 2**32 < 2**31:
        yield f"the serial goes from {original[1]} to {compiled[1]}"
    loaded = run(folder / "out/dns", "named-checkconf", "-z", "named.conf")
    if loaded.returncode != 0:
        yield f"BIND refuses named.conf: {loaded.stdout[-300:]}"


def main() -> int:
    rackc, passed, failed, skipped = Path(sys.argv[1]).resolve(), 0, 0, 0
    for origin, _, path in (argument.partition("=") for argument in sys.argv[2:]):
        file = Path(path).resolve()
        original = as_bind_reads(origin, file)
        if original is None:
            skipped += 1
            continue
        with tempfile.TemporaryDirectory() as folder:
            found = list(problems(rackc, origin, file, Path(folder), original))
        for problem in found[:8]:
            print(f"FAIL {path}: {problem}", flush=True)
        passed, failed = passed + (not found), failed + bool(found)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
