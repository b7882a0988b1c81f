"""Carries out deploy/docker/Dockerfile with no Docker engine, then runs what it built.

sudo python tests/system/slow/docker_steps.py WORK_FOLDER        (needs debootstrap)

Each stage is a copy of a minimal Debian 12, whose Python 3.11 stands in for the base image's.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[2]
# A build uses the network as this machine does, through any proxy and its certificates.
NETWORK_FILES = ["etc/hosts", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt"]
NETWORK = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, **options)


def make_base(base):
    if not base.exists():
        wanted = "--include=ca-certificates,python3-venv,python3-dev"
        run("debootstrap", "--variant=minbase", wanted, "bookworm", base)
    run("ln", "-sf", "/usr/bin/python3", base / "usr/local/bin/python")
    for name in NETWORK_FILES:
        shutil.copyfile(Path("/", name), base / name)


def copy_context(target):
    """The tracked files that .dockerignore lets through."""
    rules = (REPOSITORY / ".dockerignore").read_text().splitlines()
    allowed = [rule[1:] for rule in rules if rule.startswith("!")]
    listed = run("git", "ls-files", *allowed, cwd=REPOSITORY, capture_output=True, text=True)
    for name in listed.stdout.splitlines():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, target / name)


def instructions():
    text = (REPOSITORY / "deploy/docker/Dockerfile").read_text().replace("\\\n", "")
    return [line.split(maxsplit=1) for line in text.splitlines() if line and line[0] != "#"]


def build(work):
    """Returns the last stage's root, and its settings by instruction."""
    for instruction, rest in instructions():
        words = shlex.split(rest)
        if instruction == "FROM":
            root = work / (words[2] if len(words) > 1 else "image")
            settings = {"ENV": ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]}
            shutil.rmtree(root, ignore_errors=True)
            run("cp", "-a", work / "base", root)
        elif instruction == "RUN":
            extra = {"PIP_CERT": "/" + NETWORK_FILES[-1], "CMAKE_BUILD_PARALLEL_LEVEL": "1"}
            step = ["env", *settings["ENV"], "sh", "-c", rest]
            run(shutil.which("chroot"), root, *step, env=NETWORK | extra)
        elif instruction == "COPY" and words[0] == ".":
            copy_context(root / words[1][1:])
        elif instruction == "COPY":
            stage = work / words[0].removeprefix("--from=")
            run("cp", "-a", stage / words[1][1:], root / words[2][1:])
        elif instruction == "ENV":
            settings["ENV"] += words
        else:
            assert instruction in ("USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD")
            settings[instruction] = rest
    return root, settings


def try_out(root, settings):
    inside = ["chroot", f"--userspec={settings['USER']}", root, "env", "-i", *settings["ENV"]]
    entry, default = json.loads(settings["ENTRYPOINT"]), json.loads(settings["CMD"])
    assert not (root / "usr/bin/g++").exists()
    run(HERE / "answer_once.sh", "cpu", *inside, *entry)

    refusal = subprocess.run([*inside, *entry, *default], capture_output=True, timeout=300)
    assert b"--api-keys-file" in refusal.stderr, refusal

    inside += ["RINGMILL_HOST=127.0.0.1", "RINGMILL_PORT=18000"]
    probe = [*inside, *json.loads(settings["HEALTHCHECK"].partition("CMD")[2])]
    with subprocess.Popen([*inside, *entry, *default], stderr=subprocess.PIPE) as service:
        try:
            assert b"serving on" in service.stderr.readline()
            run(*probe)
        finally:
            service.terminate()
            service.communicate()
    assert service.returncode == 0
    run("du", "-sh", root / "opt/ringmill")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    make_base(folder / "base")
    try_out(*build(folder))
    print("The image's steps ran, and it answered as its own user.")
