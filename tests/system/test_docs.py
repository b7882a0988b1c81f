"""Runs every `python` and `sh` block of the README and the docs, against a live service.

A page's blocks run in order in an empty folder. Its Python blocks share a namespace; each `sh`
block is one bash script that stops at the first failure. The service at port 8000 is the test's,
and ports 8001 to 8009 become free ones for servers that a page starts. Comments before a block:

    <!-- not run: the reason -->    it needs a board, say
    <!-- exact output -->           this `text` block is what the block above it prints
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest

from service.harness import clean_environment, serving
from system.programs import free_port

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(
    r"^(?: *<!-- (?P<mark>[^\n]*?) -->\n+)? *```(?P<language>\S*)[^\n]*\n(?P<code>.*?)^ *```$",
    re.MULTILINE | re.DOTALL,
)
PORT = re.compile(r"(127\.0\.0\.1:|localhost:|--port[ =]|RINGMILL_PORT=)(800\d)\b")
UNRUN_SPELLINGS = {"", "bash", "console", "py", "pycon", "python3", "shell", "zsh"}

RUNNER = r"""
import json, os, subprocess, sys
page, blocks = json.load(open(sys.argv[1]))
namespace = {"__name__": "__main__"}
for line, language, code, output in blocks:
    print(f"-- {page}:{line}", file=sys.stderr, flush=True)
    os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), 1)
    if language == "python":
        exec(compile("\n" * line + code, page, "exec"), namespace)
        sys.stdout.flush()
    elif status := subprocess.call(["bash", "-e", "-o", "pipefail", "-c", code]):
        sys.exit(f"exit status {status} from\n{code}")
"""


@dataclass
class Block:
    line: int
    language: str
    code: str
    mark: str
    output: str | None = None


def name_of(page):
    return str(page.relative_to(ROOT))


def blocks_of(page):
    text, blocks = page.read_text(), []
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start("code"))
        block = Block(line, match["language"], dedent(match["code"]), match["mark"] or "")
        if block.mark == "exact output":
            blocks[-1].output = block.code
        blocks.append(block)
    return blocks


def runnable(page):
    return [
        block
        for block in blocks_of(page)
        if block.language in ("python", "sh") and not re.match(r"not run: \S", block.mark)
    ]


def run_page(page, url, scratch):
    port_for = cache(lambda port: url.rpartition(":")[2] if port == "8000" else free_port())

    def here(text):
        return PORT.sub(lambda match: f"{match[1]}{port_for(match[2])}", text)

    blocks = runnable(page)
    for block in blocks:
        for address in re.findall(r"https?://[\w.:-]+", block.code):
            assert re.fullmatch(r"https?://(127\.0\.0\.1|localhost):800\d", address), (
                f"{page.name}:{block.line} would reach {address}, which the test did not start"
            )
    outputs = [scratch / f"output-{block.line}" for block in blocks]
    plan = [
        (b.line, b.language, here(b.code), str(o)) for b, o in zip(blocks, outputs, strict=True)
    ]
    (scratch / "plan.json").write_text(json.dumps([str(page), plan]))
    (scratch / "folder").mkdir()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with (scratch / "errors").open("w") as errors:
        runner = subprocess.Popen(
            [sys.executable, "-c", RUNNER, scratch / "plan.json"],
            cwd=scratch / "folder",
            env=clean_environment(PATH=path, RINGMILL_URL=url),
            stdin=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
    try:
        status = runner.wait()
    finally:
        with contextlib.suppress(ProcessLookupError):  # whatever the page left running
            os.killpg(runner.pid, signal.SIGKILL)
    assert status == 0, (scratch / "errors").read_text()[-4000:]
    for block, output in zip(blocks, outputs, strict=True):
        if block.output is not None:
            assert output.read_text() == here(block.output), f"{page.name}:{block.line} printed"


@pytest.fixture(scope="module")
def url():
    with serving() as service:
        yield service.url


@pytest.mark.parametrize("page", [*filter(runnable, PAGES)], ids=name_of)
@pytest.mark.slow
def test_every_snippet_runs(page, url, tmp_path):
    run_page(page, url, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_snippet_escapes_by_its_label(page):
    blocks = blocks_of(page)
    assert 2 * len(blocks) == len(re.findall(r"^[ >]*(?:```|~~~)", page.read_text(), re.MULTILINE))
    assert [block.line for block in blocks if block.language in UNRUN_SPELLINGS] == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```python\nx = 1\n```\n```python\nassert x == 2\n```\n", "line 5.*AssertionError"),
        ("```sh\nfalse | cat\ntrue\n```\n", "exit status 1"),
        ("<!-- not run: -->\n```sh\nexit 3\n```\n", "exit status 3"),
        ("```sh\necho 1\n```\n\n<!-- exact output -->\n```text\n2\n```\n", "page.md:1 printed"),
        ("```sh\necho http://board:8000\n```\n", "did not start"),
    ],
)
@pytest.mark.slow
def test_a_wrong_page_fails(text, complaint, url, tmp_path):
    (tmp_path / "page.md").write_text(text)
    with pytest.raises(AssertionError, match=f"(?s){complaint}"):
        run_page(tmp_path / "page.md", url, tmp_path)
