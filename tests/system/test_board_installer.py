"""deploy/board, in temporary folders.

The image and the wheels here are small stand-ins, so that nothing is compiled or downloaded.
slow/board_images.sh runs the installer on the real packages.
"""

import os
import re
import sys
import venv
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from service.harness import serving
from system.programs import DEPLOY, REPOSITORY, run, serve_variables

BOARD = DEPLOY / "board"
SITE = f"lib/python3.{sys.version_info.minor}/site-packages"
SHOW_ORIGINS = """
import numpy, pydantic, pynq
def digest(message): pass
def main(): print(numpy.ORIGIN, pynq.ORIGIN, pydantic.ORIGIN, VERSION)
"""


def write_wheel(folder, name, version, files, requirements=()):
    info = f"{name}-{version}.dist-info"
    fields = [
        "Metadata-Version: 2.1",
        f"Name: {name}",
        f"Version: {version}",
        "Provides-Extra: sim",
    ]
    files = files | {
        f"{info}/METADATA": "\n".join(fields + [f"Requires-Dist: {r}" for r in requirements]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{info}/entry_points.txt": f"[console_scripts]\n{name} = {name}:main",
        f"{info}/RECORD": "",
    }
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for member, text in files.items():
            wheel.writestr(member, text)
    return path


def listing(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


@dataclass
class Board:
    image: Path
    prefix: Path
    index: Path

    def install(self, *options, status=0):
        offline = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.index), "PIP_COMPILE": "0"}
        fixed = (f"--image={self.image}", "--prefix", self.prefix)
        return run(BOARD / "install.sh", *fixed, *options, status=status, env=os.environ | offline)

    def wheel(self, version, *requirements):
        code = f"VERSION = {version!r}{SHOW_ORIGINS}"
        files = {"ringmill.py": code, "ringmill_service/api/app.py": ""}
        wanted = ["numpy>=1.21", "pydantic", 'pynq>=4; extra == "sim"', *requirements]
        return write_wheel(self.index, "ringmill", version, files, wanted)

    def origins(self):
        command = self.prefix / "usr/local/bin/ringmill"
        return run(command, env={"PYTHONDONTWRITEBYTECODE": "1"}).split()


@pytest.fixture
def board(tmp_path):
    board = Board(tmp_path / "pynq venv", tmp_path / "the root", tmp_path / "index")
    venv.create(board.image, symlinks=True)
    board.index.mkdir()
    for name in ("numpy", "pynq", "pydantic"):
        (board.image / SITE / name).mkdir()
        (board.image / SITE / name / "__init__.py").write_text("ORIGIN = 'image'")
        write_wheel(board.index, name, "9", {f"{name}.py": "ORIGIN = 'index'"})
    return board


def test_install_upgrade_and_failed_upgrade(board, tmp_path):
    image = listing(board.image)
    overlay = tmp_path / "overlay"
    (overlay / "project").mkdir(parents=True)
    for name in ("manifest.json", "a.bit", "a.hwh", "project/large"):
        (overlay / name).touch()

    said = board.install("--wheel", board.wheel("1"), "--overlay", overlay)
    assert board.origins() == ["image", "image", "index", "1"]
    home, settings = board.prefix / "opt/ringmill", board.prefix / "etc/ringmill"
    key = (settings / "keys").read_text()
    assert re.fullmatch(r"[0-9a-f]{48}\n", key)
    assert key.strip() not in said
    assert {path.stat().st_mode & 0o777 for path in settings.iterdir()} == {0o600}

    (settings / "ringmill.env").write_text("RINGMILL_PORT=9000\n")
    board.install("--wheel", board.wheel("2"))
    said = board.install("--wheel", board.wheel("3", "absent"), status=1)
    assert "the installed version is unchanged" in said

    assert board.origins() == ["image", "image", "index", "2"]
    assert len(list(home.glob("release.*"))) == 1
    assert (settings / "keys").read_text() == key
    assert (settings / "ringmill.env").read_text() == "RINGMILL_PORT=9000\n"
    assert {path.name for path in home.glob("overlay/*")} == {"a.bit", "a.hwh", "manifest.json"}
    assert listing(board.image) == image

    units = board.prefix / "etc/systemd/system"
    drop_in = (units / "ringmill.service.d/image.conf").read_text()
    assert f'ReadWritePaths="{board.image / SITE}/pynq/pl_server"\n' in drop_in
    assert "Environment=RINGMILL_OVERLAY=/opt/ringmill/overlay\n" in drop_in
    assert complaints_about(units) == ""


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--overlays", "x"], 2, "unknown option --overlays"),
        (["--wheel"], 2, "--wheel needs a path"),
        (["--wheel", "absent.whl"], 1, "absent.whl is not a file"),
        (["--image", DEPLOY], 1, "is not a PYNQ image's environment"),
        (["--overlay", DEPLOY], 1, "holds no manifest.json"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(board, options, status, message):
    assert message in board.install(*options, status=status)
    assert not board.prefix.exists()


def complaints_about(units):
    """systemd-analyze exits 0 on a misspelled key, so what it says is the result."""
    unit = units / "ringmill.service"
    unit.write_text(unit.read_text().replace("/opt/ringmill/current/bin/ringmill", "/bin/true"))
    return run("systemd-analyze", "verify", "--recursive-errors=no", unit, status=None)


def test_a_misspelled_key_in_the_unit_would_be_found(tmp_path):
    text = (BOARD / "ringmill.service").read_text()
    (tmp_path / "ringmill.service").write_text(text.replace("ProtectHome", "ProtectHomes"))
    assert "ProtectHomes" in complaints_about(tmp_path)


def test_the_boards_settings_give_the_limits_in_the_manual(tmp_path):
    lines = (BOARD / "ringmill.env").read_text().splitlines()
    settings = dict(line.split("=") for line in lines if line and not line.startswith("#"))
    assert set(settings) <= serve_variables()
    (tmp_path / "keys").write_text("a-key")
    local = ("--host=127.0.0.1", "--api-keys-file", tmp_path / "keys", "--drain-seconds=0")
    with serving(*local, env=settings) as node:
        limits = node.http.get("/v1/limits", headers={"Authorization": "Bearer a-key"}).json()
    body, document = limits["max_body_bytes"] >> 20, limits["max_json_bytes"] >> 20
    manual = " ".join((REPOSITORY / "docs/deployment.md").read_text().split())
    assert f"{body} MiB for a binary body and {document} MiB for JSON" in manual


@pytest.mark.parametrize(("log", "status"), [("ringmill is serving on", 0), ("no keys", 1)])
def test_restart_reports_how_the_service_started(tmp_path, log, status):
    for name, script in {"systemctl": '[ "$1" != is-active ]', "journalctl": f"echo {log}"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    stand_ins = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert log in run(BOARD / "restart.sh", env=stand_ins, status=status)


def test_the_scripts_pass_shellcheck():
    run("shellcheck", *DEPLOY.glob("*/*.sh"), *Path(__file__).parent.glob("slow/*.sh"))
