"""Downloads what the board installer would, for each board, to show that it all has wheels.

python tests/system/slow/board_wheels.py FOLDER      (Python 3.11 or later, with pip)
"""

import subprocess
import sys
from pathlib import Path

# Python, machine, and the minor version of the image's glibc.
BOARDS = [("3.10", "armv7l", 35), ("3.10", "aarch64", 35), ("3.12", "aarch64", 39)]

# pip's --platform and --python-version choose wheels, but leave markers to describe this machine.
PIP_AS_BOARD = """
import runpy, sys
from pip._vendor.packaging import markers
python, machine = sys.argv.pop(1), sys.argv.pop(1)
board = markers.default_environment() | {
    "python_version": python, "python_full_version": python + ".0", "platform_machine": machine
}
markers.default_environment = lambda: dict(board)
runpy.run_module("pip", run_name="__main__")
"""


def requirements():
    import tomllib

    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    to_run = [line for line in project["project"]["dependencies"] if not line.startswith("numpy")]
    return to_run, [*project["build-system"]["requires"], "cmake", "ninja"]


def download(wanted, python, machine, glibc, folder):
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, glibc + 1))]
    command = [sys.executable, "-c", PIP_AS_BOARD, python, machine, "download", "--quiet"]
    command += ["--only-binary=:all:", f"--python-version={python}", f"--dest={folder}"]
    command += [f"--platform={tag}_{machine}" for tag in tags]
    subprocess.run([*command, *wanted], check=True)
    return ["-".join(wheel.name.split("-")[:2]) for wheel in sorted(folder.glob("*.whl"))]


def main(folder):
    for python, machine, glibc in BOARDS:
        for purpose, wanted in zip(("run", "build"), requirements(), strict=True):
            place = Path(folder, f"{machine}-{python}-{purpose}")
            found = download(wanted, python, machine, glibc, place)
            print(f"Python {python} on {machine}, to {purpose}:", *found)


if __name__ == "__main__":
    main(*sys.argv[1:])
