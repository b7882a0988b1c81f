"""Write or verify a manifest of a folder, hashing several files at a time."""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from ringmill_client import AsyncClient


async def digests_of(folder, manifest):
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != manifest)
    uploads = asyncio.Semaphore(8)

    async def entry(path):
        async with uploads:
            return str(path.relative_to(folder)), (await mill.hash_file(path)).hex()

    async with AsyncClient() as mill:
        return dict(await asyncio.gather(*map(entry, files)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("action", choices=["write", "verify"])
parser.add_argument("folder", type=Path)
parser.add_argument("manifest", type=Path)
arguments = parser.parse_args()
if not arguments.folder.is_dir():
    parser.error(f"{arguments.folder} is not a folder")
found = asyncio.run(digests_of(arguments.folder.resolve(), arguments.manifest.resolve()))

if arguments.action == "write":
    arguments.manifest.write_text(json.dumps({"version": 1, "swifftx-256": found}, indent=1))
    print(f"{len(found)} files listed")
else:
    listed = json.loads(arguments.manifest.read_text())["swifftx-256"]
    for name in sorted(found.keys() | listed.keys()):
        if found.get(name) != listed.get(name):
            fault = "missing" if name not in found else "changed" if name in listed else "new"
            print(f"{fault}: {name!r}")
    sys.exit(found != listed)
