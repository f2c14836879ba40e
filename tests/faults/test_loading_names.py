"""A name in a model or an archive stays text: it is not code, a terminal command or a way out."""

import contextlib
import io
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest

import yuloh
from tests.deploy import exported
from tests.deploy.interface import Interface
from tests.faults import model_doors as doors
from tests.inference import models
from tests.support.commands import command
from yuloh._doctor.gpu_sources import SourceCollector
from yuloh._engine.formats import load_model, locate
from yuloh._engine.formats.program_writer import Operation, Variable
from yuloh._engine.ir.printer import format_block
from yuloh._engine.kernels import lang
from yuloh._engine.kernels.cpu import compiler
from yuloh._engine.kernels.gpu.target import Target
from yuloh._engine.ops._table import all_samples, graph_of_call
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.planning.planner import CannotPlan

MARK = "PLANTED"
NAMES = {
    "c": f'"}}; int {MARK}(); /* \\ ??/ %n */ ${{ENV}} `id`',
    "lines": f"a\n#error {MARK}\r\n",
    "markup": f']]></title></text><script>{MARK}</script><a b="&x;',
    "terminal": f"\x1b]0;{MARK}\x07\x1b[2J\x9b1m\u202e",
    "parent": f"../../{MARK}",
    "root": f"/{MARK}",
    "windows": f"C:\\..\\{MARK}",
    "nul": f"a\0{MARK}",
    "surrogate": f"\ud800{MARK}",
}
CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]")
each_name = pytest.mark.parametrize("name", NAMES.values(), ids=NAMES)


def renamed(folder, name, stem="net"):
    """Write the model with `name` in its input, its output, its parameters and an attribute of every op."""
    program, params = doors.exported(".json")
    document = json.loads(program)
    for op in document["program"]["regions"][0]["blocks"][0]["ops"]:
        if op["#"] == "p":
            op["A"][3] = name + op["A"][3]
            continue
        for attribute in op["A"]:
            if attribute["N"] == "name":
                attribute["AT"]["D"] = name + "." + op["#"][2:]
        op["A"].append({"N": "struct_name", "AT": {"#": "0.a_str", "D": name}})
    return doors.write(folder / "a/b/model", ".json", json.dumps(document).encode(), params, stem)


def assert_is_text(printed):
    assert not CONTROLS.search(printed) and "\n#error" not in printed


def files_in(folder):
    return {path for path in folder.rglob("*") if not path.is_dir()}


@each_name
def test_the_model_still_runs(tmp_path, name):
    model = renamed(tmp_path, name)
    for door in (doors.by_config, doors.by_jit, doors.by_static, doors.by_run, doors.by_convert):
        np.testing.assert_array_equal(door(model, tmp_path), doors.Y)


@each_name
def test_commands_print_text(tmp_path, name):
    model = renamed(tmp_path, name)
    for words in (["inspect"], ["run", "--random"], ["bench", "--runs", "1"]):
        printed = command(words[0], model, *words[1:])
        assert MARK in printed
        assert_is_text(printed)
    assert_is_text(format_block(load_model(*locate(model)).body))
    doors.write(model.parent, ".json", None, doors.exported(".json")[1][:-1])
    with pytest.raises(ValueError, match=MARK) as failure:
        command("inspect", model)
    assert_is_text(str(failure.value))


@each_name
def test_errors_hold_text(tmp_path, name):
    program, params = doors.exported(".json")
    unknown_op = program.replace(b'"1.relu"', json.dumps(name).encode())
    named_global = b"\x80\4" + b"".join(
        b"\x8c" + bytes([len(data)]) + data for data in (b"m", name.encode(errors="surrogatepass"))
    )
    for load in (
        lambda: doors.from_buffers(unknown_op, params),
        lambda: doors.from_buffers(renamed(tmp_path, name).read_bytes(), params[:-1]),
        lambda: yuloh.load(io.BytesIO(named_global + b"\x93.")),
    ):
        with pytest.raises((ValueError, NotImplementedError), match=MARK) as failure:
            load()
        assert_is_text(str(failure.value))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
def test_a_files_own_name_is_printed_as_text(tmp_path):
    model = renamed(tmp_path, "x", stem=NAMES["terminal"])
    assert_is_text(command("convert", model, "-o", tmp_path))
    with pytest.raises(ValueError, match=MARK) as failure:
        command("run", model, "--input", model)
    assert_is_text(str(failure.value))


@each_name
@pytest.mark.parametrize("flags", [[], ["--fused"]])
def test_a_drawing_has_only_its_own_elements(tmp_path, name, flags):
    command("inspect", renamed(tmp_path, name), "--graph", tmp_path / "graph.svg", *flags)
    picture = ElementTree.parse(tmp_path / "graph.svg").getroot()
    tags = {element.tag.rpartition("}")[2] for element in picture.iter()}
    assert tags == {"svg", "rect", "g", "title", "path", "text", "circle"}
    assert MARK in "".join(picture.itertext())
    assert not any(MARK in value for element in picture.iter() for value in element.attrib.values())


@each_name
def test_stored_outputs_unpack_inside_their_folder(tmp_path, name):
    doors.by_run(renamed(tmp_path, name), tmp_path)
    with zipfile.ZipFile(tmp_path / "y.npz") as archive:
        [member] = archive.namelist()
    assert MARK in member and member.endswith(".npy")
    assert not re.search(r"^[/\\]|^.:|(^|[/\\])\.\.[/\\]", member)
    assert_is_text(member)


@each_name
@pytest.mark.parametrize("flags", ["--to 2", "--to 1", "--to 1 --separate-params"])
def test_a_conversion_stays_in_its_folder_and_loads_or_is_refused(tmp_path, name, flags):
    model = renamed(tmp_path, name)
    before, target = files_in(tmp_path), model.parent.with_name("out")
    try:
        command("convert", model, "-o", f"{target}/", *flags.split())
    except ValueError as error:
        assert re.search(f"{MARK}|surrogate", str(error)) and files_in(tmp_path) == before
    else:
        assert {path.parent for path in files_in(tmp_path) - before} == {target}
        np.testing.assert_array_equal(doors.by_config(target, None), doors.Y)


@each_name
def test_onnx_keeps_a_name_or_refuses_it(tmp_path, name):
    import onnx

    try:
        command("export", renamed(tmp_path, name), "--to", "onnx", "-o", tmp_path / "net.onnx")
    except ValueError:
        assert name == NAMES["surrogate"] and not (tmp_path / "net.onnx").exists()
    else:
        assert onnx.load(tmp_path / "net.onnx").graph.input[0].name == f"{name}.data"


# Generated code

EVERYTHING = "".join(name for key, name in NAMES.items() if key not in ("nul", "surrogate"))


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc")
def test_a_c_library_has_names_only_as_data(tmp_path):
    model = renamed(tmp_path, EVERYTHING, stem=(NAMES["c"] + NAMES["lines"]).replace("/", ""))
    package = exported.export((model, None), tmp_path / "out", "1,4")
    assert {path.resolve() for path in files_in(package.folder) if MARK.encode() in path.read_bytes()} == {
        package.library
    }
    pd = Interface(package.library)
    with exported.create(pd, SetProgFile=[model]) as predictor:
        assert pd.TensorGetName(predictor.inputs[0]).decode() == f"{EVERYTHING}.data"
        np.testing.assert_array_equal(predictor.run(doors.X), [doors.Y])


def test_no_name_reaches_llvm(tmp_path):
    """The child prints every kernel that it uses."""
    child = subprocess.run(
        [sys.executable, "-m", "yuloh", "run", renamed(tmp_path, EVERYTHING), "--random"],
        env={**os.environ, "YULOH_DEBUG": "asm"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert MARK in child.stdout and ".globl" in child.stderr and MARK not in child.stderr


def planted_calls():
    """Yield a call of every op that has a text attribute, with a name of ours in or after that."""
    seen = set()
    for op, sample in all_samples():
        args = {} if sample.error else op.bind(sample.positional, sample.named)
        for key, value in args.items():
            if isinstance(value, str) and (op, key) not in seen:
                seen.add((op, key))
                yield from ((op, args | {key: start + NAMES["c"]}) for start in ("", value))


def test_no_attribute_reaches_a_kernels_source(monkeypatch):
    sources, collector = [], SourceCollector(Target("sm_90", 32, 1))

    def note_sources(requests, target):
        sources.extend(
            compiler._source(lang.define(item.name, item.types, item.build), target) for item in requests
        )
        raise CannotPlan  # so that nothing is compiled

    monkeypatch.setattr(compiler, "function_addresses", note_sources)
    calls = [*planted_calls()]
    for (op, args), backend in itertools.product(calls, (collector, None)):
        with contextlib.suppress(ValueError, TypeError, NotImplementedError, CannotPlan):
            graph, feeds, _ = graph_of_call(op, args, constant_weights=True)
            Session(graph, backend=backend).run(feeds)
    assert len(calls) > 100 and sources and collector.sources
    assert not any(MARK in source for source in [*sources, *collector.sources.values()])


# Paths


def tar_with(path, name, kind=tarfile.REGTYPE, target=""):
    with tarfile.open(path, "w") as archive:
        member = tarfile.TarInfo(name)
        member.type, member.linkname = kind, target
        archive.addfile(member)
        archive.addfile(tarfile.TarInfo(f"link/{MARK}"))


def zip_with(path, name):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), b"")


ARCHIVES = {
    "parent.tar": lambda path: tar_with(path, f"a/../../../../../{MARK}"),
    "root.tar": lambda path: tar_with(path, f"{path.parent}/{MARK}"),
    "symbolic.tar": lambda path: tar_with(path, "link", tarfile.SYMTYPE, str(path.parent)),
    "hard.tar": lambda path: tar_with(path, "net.json", tarfile.LNKTYPE, str(path)),
    "pipe.tar": lambda path: tar_with(path, "net.json", tarfile.FIFOTYPE),
    "parent.zip": lambda path: zip_with(path, f"../../../../{MARK}"),
    "backslash.zip": lambda path: zip_with(path, f"..\\{MARK}"),
    "drive.zip": lambda path: zip_with(path, f"a/C:{MARK}"),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_that_leads_out_leaves_nothing(tmp_path, monkeypatch, name):
    monkeypatch.setenv("YULOH_CACHE_DIR", str(tmp_path / "a/cache"))
    ARCHIVES[name](tmp_path / name)
    for door in (doors.by_config, doors.by_jit, doors.by_static, doors.by_convert):
        with pytest.raises(ValueError, match=f"{name} holds .*(outside|link or a device)"):
            door(tmp_path / name, tmp_path)
    assert files_in(tmp_path) == {tmp_path / name}


def test_a_variable_is_not_read_from_outside_its_folder(tmp_path):
    ops = [Operation("elementwise_add", {"X": "x", "Y": "../w"}, {"Out": "y"}, {"axis": -1})]
    model, params = models.save(
        tmp_path / "model", ops, [Variable("x", (1, 4))], ["x"], ["y"], {"../w": doors.X}
    )
    os.rename(model, tmp_path / "model/__model__")
    os.rename(params, tmp_path / "w")
    for door in doors.DOORS:
        with pytest.raises(ValueError, match=r"'\.\./w' leads out"):
            door(tmp_path / "model", tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="a link needs a privilege")
@pytest.mark.parametrize("name", [".yuloh-lock", ".yuloh-draft", ".yuloh-save"])
@pytest.mark.parametrize("target", ["", "absent"])
def test_a_forged_unfinished_save_changes_nothing_outside_its_folder(tmp_path, name, target):
    outside = doors.write(tmp_path / "outside", "", b"kept", None, "0000000+net.json")
    folder = doors.write(tmp_path / "model", ".json", *doors.exported(".json")).parent
    (folder / name).symlink_to(outside.parent / target)
    if name != ".yuloh-save":
        (folder / ".yuloh-save").mkdir()
    with contextlib.suppress(ValueError):
        np.testing.assert_array_equal(doors.by_config(folder, None), doors.Y)
    assert files_in(outside.parent) == {outside} and outside.read_bytes() == b"kept"
