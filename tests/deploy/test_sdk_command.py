"""`yuloh sdk`: what it needs, and what it leaves when it fails."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from yuloh._cli import main


def test_a_python_without_a_shared_library_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setitem(sysconfig.get_config_vars(), "LIBDIR", str(tmp_path))
    assert main(["sdk", "-o", str(tmp_path / "sdk")]) == 1
    assert "has no shared library" in capsys.readouterr().err
    assert not [*tmp_path.iterdir()]


def test_a_missing_compiler_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CC", raising=False)
    assert main(["sdk", "-o", str(tmp_path / "sdk")]) == 1
    assert "There is no C compiler" in capsys.readouterr().err


def test_the_compiler_needs_no_path(tmp_path, monkeypatch):
    if not shutil.which("cc", path=os.defpath):
        pytest.skip("cc is not in the system's default path")
    monkeypatch.delenv("PATH")
    monkeypatch.delenv("CC", raising=False)
    assert main(["sdk", "-o", str(tmp_path)]) == 0


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_failed_build_loses_nothing(sdk, tmp_path, monkeypatch, capsys):
    shutil.copytree(sdk.folder / "lib", tmp_path / "lib")
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert main(["sdk", "-o", str(tmp_path / "notes.txt")]) == 1
    assert "is a file" in capsys.readouterr().err
    causes = {"cc -include absent.h": "absent.h", "true": "wrote no library", 'cc "': "Correct CC"}
    for command, cause in causes.items():
        monkeypatch.setenv("CC", command)
        assert main(["sdk", "-o", str(tmp_path)]) == 1
        assert cause in capsys.readouterr().err
    assert contents(tmp_path) == before
