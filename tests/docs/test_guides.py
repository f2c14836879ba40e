"""Every snippet of every guide runs as it is printed."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.docs import snippets

GUIDES = sorted((Path(__file__).parents[2] / "docs/guides").glob("*.md"))

# Every Python that a guide starts imports this.
OFFLINE = """
import sys

def refuse(event, args):
    if event == "socket.getaddrinfo" or event == "socket.connect" and isinstance(args[1], tuple):
        raise RuntimeError("A guide may not use the network.")

sys.addaudithook(refuse)
"""

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the guides are written for a POSIX shell")


def follow(guide, folder):
    tools, work = folder / "tools", folder / "work"
    tools.mkdir()
    work.mkdir()
    (tools / "sitecustomize.py").write_text(OFFLINE)
    (tools / "yuloh").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m yuloh "$@"\n')
    (tools / "yuloh").chmod(0o755)
    paths = {
        name: os.pathsep.join(filter(None, [str(tools), os.environ.get(name)]))
        for name in ("PATH", "PYTHONPATH")
    }
    return subprocess.run(
        [sys.executable, snippets.__file__, guide],
        cwd=work,
        env=os.environ | paths,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_a_guide_can_be_followed(guide, tmp_path):
    text = guide.read_text(encoding="utf-8")
    if "\nyuloh launch" in text and not find_spec("mpi4py"):
        pytest.skip("needs the mpi extra")
    if "\ncc " in text and not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    done = follow(guide, tmp_path)
    assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n```python\nx = 1\n```\n\n```python\nassert x == 2\n```\n", 'guide.md", line 8'),
        ("```sh\nfalse\ntrue\n```\n", "guide.md:1 failed"),
        ("```sh\necho one\n```\n\n```text\ntwo\n```\n", "guide.md:5 is not in the output"),
        ("```python\nimport sys\nsys.audit('socket.getaddrinfo')\n```\n", "may not use the network"),
    ],
)
def test_a_broken_guide_fails(text, message, tmp_path):
    (tmp_path / "guide.md").write_text(text)
    done = follow(tmp_path / "guide.md", tmp_path)
    assert done.returncode != 0 and message in done.stdout, done.stdout


@pytest.mark.parametrize(
    "text",
    [
        "```sh\npip install .\n```\n",
        "```\nyuloh doctor\n```\n",
        "```python\n# unused.py\n```\n",
        "<!-- not run: -->\n```sh\ntrue\n```\n",
        "- An item\n  ```sh\n  true\n  ```\n",
        "A command:\n\n    yuloh doctor\n",
    ],
)
def test_a_snippet_is_run_or_has_a_reason(text):
    with pytest.raises(ValueError):
        snippets.read(text)
