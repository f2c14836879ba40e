"""However people name, store and reformat a model's files, the result is that of the clean form."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

import yuloh
from tests.faults import model_doors as doors
from tests.faults.model_doors import SUFFIXES
from tests.support import hosts
from yuloh import distributed, static


def assert_right(path, scratch, ways=doors.DOORS):
    for door in ways:
        np.testing.assert_array_equal(door(path, scratch), doors.Y, err_msg=f"{door.__name__} of {path!r}")


PLACES = {
    "spaces": ("my models (1)", "best net"),
    "chinese": ("模型\u3000文件", "识别"),
    "dots": ("v1.2.json", "net.v2.0"),
    "patterns": ("a[1] {b} $c %s #d", "-n[e]t'"),
}
if sys.platform == "linux":
    PLACES["gbk"] = os.fsdecode("模型".encode("gbk")), os.fsdecode("识别".encode("gbk"))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("folder", "stem"), PLACES.values(), ids=PLACES)
def test_names_of_files_and_folders(tmp_path, suffix, folder, stem):
    model = doors.write(tmp_path / folder, suffix, *doors.exported(suffix), stem)
    assert_right(model, tmp_path, doors.FILE_DOORS)
    assert_right(model.parent, tmp_path)
    assert_right(model.parent / stem, tmp_path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_ways_to_spell_a_path(tmp_path, monkeypatch, suffix):
    model = doors.write(tmp_path / "model", suffix, *doors.exported(suffix))
    monkeypatch.chdir(model.parent)
    for path in (f"{model.parent}/", f"{model.parent}//net", "../model/", ".", "./", "net", "net.pdiparams"):
        assert_right(path, tmp_path)
    for folder in (f"{model.parent}/", "."):
        np.testing.assert_array_equal(doors.predict(yuloh.inference.Config(folder, "net")), doors.Y)
        assert len(yuloh.load(folder)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs a privilege")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_links_to_files_with_other_names(tmp_path, suffix):
    (tmp_path / "model").mkdir()
    for index, name in enumerate([f"net{suffix}", "net.pdiparams"]):
        (tmp_path / f"blob{index}").write_bytes(doors.exported(suffix)[index])
        (tmp_path / "model" / name).symlink_to(f"../blob{index}")
    assert_right(tmp_path / "model", tmp_path)


def indented(document):
    return json.dumps(document, indent=4) + "\n"


FORMS = {
    "bom": lambda document: json.dumps(document).encode("utf-8-sig"),
    "indented": lambda document: indented(document).encode(),
    "crlf": lambda document: ("\n" + indented(document)).replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs_and_sorted": lambda document: json.dumps(document, indent="\t", sort_keys=True).encode(),
    "header_last": lambda document: json.dumps(dict(reversed(document.items()))).encode(),
    "powershell": lambda document: indented(document).encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_reformatted_program(tmp_path, form):
    program, params = doors.exported(".json")
    model = doors.write(tmp_path / "model", ".json", program := form(json.loads(program)), params)
    assert_right(model, tmp_path, doors.FILE_DOORS)
    assert_right(model.parent, tmp_path)
    np.testing.assert_array_equal(doors.from_buffers(program, params), doors.Y)


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, bytes.decode])
def test_a_json_program_in_a_buffer(kind):
    program, params = doors.exported(".json")
    np.testing.assert_array_equal(doors.from_buffers(kind(program), params), doors.Y)


def test_a_json_program_as_text_is_measured_in_characters():
    program, params = doors.exported(".json")
    text = "\ufeff" + program.decode().replace('"x"', '"图像"')
    np.testing.assert_array_equal(doors.from_buffers(text, params), doors.Y)


APPLE_DOUBLE = b"\0\5\x16\7\0\2\0\0Mac OS X"
NEIGHBOURS = {
    "the_other_format": (".pdmodel", lambda: {"net.json": doors.exported(".json")[0]}),
    "settings_of_the_same_name": (".pdmodel", lambda: {"net.json": b'{"labels": ["a"]}'}),
    "settings": (".json", lambda: {"config.json": b"{}", "net.yml": b"a: 1", "net.pdparams": b"\x80\4N."}),
    **{
        f"twins_from_macos{suffix}": (
            suffix,
            lambda suffix=suffix: dict.fromkeys([f"._net{suffix}", "._net.pdiparams"], APPLE_DOUBLE),
        )
        for suffix in SUFFIXES
    },
}


@pytest.mark.parametrize(("suffix", "others"), NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_files_side_by_side(tmp_path, suffix, others):
    model = doors.write(tmp_path / "model", suffix, *doors.exported(suffix))
    for name, contents in others().items():
        model.with_name(name).write_bytes(contents)
    assert_right(model, tmp_path, doors.FILE_DOORS)
    assert_right(model.parent, tmp_path)
    assert_right(model.with_suffix(""), tmp_path)


@pytest.mark.parametrize(
    ("kind", "name"),
    [("zip", "模型 1.ZIP"), ("gztar", "m.tgz"), ("xztar", "m.tar.xz"), ("bztar", "m.tar.bz2")],
)
def test_archives(tmp_path, kind, name):
    doors.write(tmp_path / "top/模型", ".json", *doors.exported(".json"))
    doors.write(tmp_path / "top/__MACOSX/模型", ".json", APPLE_DOUBLE, APPLE_DOUBLE, "._net")
    os.rename(shutil.make_archive(tmp_path / "made", kind, tmp_path / "top"), tmp_path / name)
    assert_right(tmp_path / name, tmp_path)


def save_checkpoints(folder):
    yuloh.Model(doors.network()).save(folder / "权重 1.0")
    distributed.save_state_dict(doors.network().state_dict(), folder / "分片 1")


def assert_checkpoints_load(folder):
    prefix = folder / "权重 1.0"
    for load in (
        lambda network: network.set_state_dict(yuloh.load(folder / "权重 1.0.pdparams")),
        lambda network: network.set_state_dict(static.load_program_state(prefix)),
        lambda network: yuloh.Model(network).load(prefix),
        lambda network: distributed.load_state_dict(network.state_dict(), f"{folder}/分片 1/"),
    ):
        load(network := doors.network(doors.WEIGHT + 1))
        np.testing.assert_array_equal(network(yuloh.to_tensor(doors.X)).numpy(), doors.Y)


def test_checkpoints_by_any_name(tmp_path):
    save_checkpoints(tmp_path / "a [b]")
    assert_checkpoints_load(tmp_path / "a [b]")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="a child gives up its rights")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_read_only_folder(suffix):
    """The folder above cannot even be listed, and neither can the cache be written."""

    def load_all(scratch):
        scratch.mkdir()
        assert_right(model, scratch, [door for door in doors.FILE_DOORS if door is not doors.by_archive])
        assert_right(model.parent, scratch)
        assert_checkpoints_load(model.parent)

    def load_without_rights(scratch):
        if os.getuid() == 0:
            os.setuid(65534)
        os.environ["YULOH_CACHE_DIR"] = str(model.parent / "cache")
        with pytest.raises(PermissionError):
            model.with_name("probe").touch()
        load_all(scratch)

    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as outputs:
        model = doors.write(Path(root, "model"), suffix, *doors.exported(suffix))
        save_checkpoints(model.parent)
        load_all(Path(outputs, "first"))  # The child may have no right to import what this does.
        for path in Path(root).rglob("*"):
            path.chmod(0o555 if path.is_dir() else 0o444)
        os.chmod(root, 0o111)
        os.chmod(outputs, 0o777)
        assert os.waitpid(hosts.fork(load_without_rights, Path(outputs, "second")), 0)[1] == 0
