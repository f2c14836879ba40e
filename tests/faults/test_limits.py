"""Past a limit, a file gets a refusal that says how to raise it. Below, its cost follows its size."""

import cProfile
import functools
import io
import pickle
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pytest

import yuloh as paddle
from tests.formats.cases.control_flow import SCOPES, repeat
from tests.formats.pir_programs import tensor, tensors
from tests.formats.programs import Case, op
from tests.fuzz.growth import FILES, X, branch, encoded, is_positive, layers, run
from yuloh._engine.base import archives, limits
from yuloh._engine.formats import load_model_from_memory
from yuloh._engine.passes import optimize


def full(program, *shape):
    return program.op("full", shape=list(shape), value=1.0, dtype="float32")


def joined(program, *parts):
    listed = program.op("0.combine", *parts, types=[tensors(len(parts))])[0]
    return program.op("concat", listed, program.number(0, "int32"))


def nested_branches(program, x, depth):
    cond = is_positive(program, x)
    return [branch(program, cond, lambda: nested_branches(program, x, depth - 1)[0], x) if depth else x]


def power_iterations(program, x, count):
    return [program.op("spectral_norm", x, full(program, 2), full(program, 2), power_iters=count)]


def legacy(ops):
    case = Case("", *ops, feeds={"x": X}, variables=SCOPES, fetch=["x"])
    return case.program, case.params


def legacy_loops(depth, times=1):
    ops = [op("abs", {"X": "x"}, {"Out": "x"})]
    for level in range(depth):
        ops = repeat(times, *ops, counter=f"i{level}")
    return legacy(ops)


def wide(program, x):
    """Six tensors of 1 MB live at once, and the result is small."""
    large = program.op("tile", x, program.integers(256, 256))
    parts = [program.op("softmax", large, axis=axis % 2) for axis in range(6)]
    return [
        program.op(
            "any",
            program.op("cast", functools.reduce(functools.partial(program.op, "add"), parts), dtype="bool"),
        )
    ]


@pytest.mark.parametrize(
    ("variable", "low", "high", "files", "error"),
    [
        ("OPS", "20", "1k", lambda: encoded(layers, 10), ValueError),
        ("OPS", "5", "10", lambda: legacy_loops(1), ValueError),
        ("ITERATIONS", "2", "3", lambda: encoded(power_iterations, 3), ValueError),
        ("NESTING", "2", "3", lambda: encoded(nested_branches, 3), ValueError),
        ("NESTING", "2", "3", lambda: legacy_loops(3), ValueError),
        ("LOOP_STEPS", "4", "5", lambda: legacy_loops(1, times=5), ValueError),
        ("MEMORY", "3M", "4M", lambda: encoded(lambda p, x: [full(p, 1024, 1024)]), MemoryError),
        ("MEMORY", "3M", "9M", lambda: encoded(wide), MemoryError),
    ],
)
def test_a_limit_is_named_and_can_be_raised(variable, low, high, files, error, monkeypatch):
    monkeypatch.setenv(variable := f"YULOH_MAX_{variable}", low)
    with pytest.raises(error, match=f"To raise it, set {variable}"):
        run(*files())
    monkeypatch.setenv(variable, high)
    assert run(*files())[0].all()


def test_a_setting_that_is_no_number_is_named(monkeypatch):
    monkeypatch.setenv("YULOH_MAX_OPS", "many")
    with pytest.raises(ValueError, match="YULOH_MAX_OPS is 'many'"):
        run(*legacy_loops(1))


def test_the_deepest_nesting_runs_and_a_deeper_one_is_refused():
    assert run(*encoded(nested_branches, 50))[0].all()
    with pytest.raises(ValueError, match="YULOH_MAX_NESTING"):
        run(*encoded(nested_branches, 51))


@pytest.mark.parametrize("debug", ["", "reference"])
@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda p, x: p.op("exp", full(p, 2**25, 2**25)), "full: its result.*YULOH_MAX_MEMORY"),
        (lambda p, x: p.op("tile", x, p.integers(2**25, 2**25)), "tile: its result.*YULOH_MAX_MEMORY"),
        (lambda p, x: p.op("split_with_num", x, p.number(0, "int32"), num=2**30), "YULOH_MAX_OPS"),
        (lambda p, x: p.op("unstack", x, num=2**30), "YULOH_MAX_OPS"),
        (lambda p, x: power_iterations(p, x, 2**16)[0], "YULOH_MAX_ITERATIONS"),
        (lambda p, x: p.op("reshape", x, full(p, 2**30)), "shape has 1073741824 items"),
    ],
    ids=["full", "tile", "parts", "rows", "iterations", "sizes"],
)
def test_one_number_cannot_ask_for_everything(build, cause, debug, monkeypatch):
    monkeypatch.setenv("YULOH_DEBUG", debug)
    with pytest.raises((MemoryError, ValueError), match=cause):
        run(*encoded(lambda program, x: [build(program, x)]))


def test_folding_stops_before_a_constant_has_doubled_forty_times(monkeypatch):
    def doubling(program, x):
        return [functools.reduce(lambda part, _: joined(program, part, part), range(40), full(program, 1))]

    monkeypatch.setattr("yuloh._engine.passes.rewriter._FREELY_FOLDED", 1000)
    monkeypatch.setenv("YULOH_MAX_MEMORY", "8M")
    assert len(optimize(load_model_from_memory(*encoded(doubling)).body).nodes) > 20
    with pytest.raises(MemoryError, match=r"concat: .*YULOH_MAX_MEMORY"):
        run(*encoded(doubling))


def calls(work):
    (profile := cProfile.Profile()).runcall(work)
    return sum(entry.callcount for entry in profile.getstats())


def test_nested_loops_that_change_a_rank_do_not_cost_two_to_their_depth():
    def loops(program, x, depth):
        never = program.op("logical_not", is_positive(program, x))
        with program.region(1) as (body, (value,)):
            inner = loops(program, x, depth - 1) if depth else []
            program.give(never, program.op("unsqueeze", inner[0] if inner else value, program.integers(0)))
        return program.op("while", never, x, regions=[body], types=[tensor()])

    shallow, deep = (functools.partial(run, *encoded(loops, depth)) for depth in (6, 12))
    shallow()
    assert calls(deep) < 8 * calls(shallow)


@pytest.mark.parametrize(
    ("build", "each"),
    [
        (lambda p, x, count: p.op("maxout", p.op("unsqueeze", x, p.integers(0, 1)), groups=count, axis=3), 0),
        (lambda p, x, count: p.op("split_with_num", x, p.number(0, "int32"), num=count), 25),
        (lambda p, x, count: p.op("unstack", x, num=count), 5),
    ],
    ids=["groups", "parts", "rows"],
)
def test_a_false_count_of_parts_is_cheap_to_refuse(build, each):
    def refuse(count):
        with pytest.raises(ValueError):
            run(*encoded(lambda program, x: [build(program, x, count)]))

    refuse(100)
    assert calls(lambda: refuse(1100)) <= calls(lambda: refuse(100)) + 1000 * each + 100


@pytest.mark.parametrize("name", FILES)
def test_work_follows_size(name):
    (small := FILES[name](32))()
    assert calls(FILES[name](320)) < 11.5 * calls(small)


def call(name, *args):
    return b"c" + name.replace(".", "\n").encode() + b"\n(" + b"".join(args) + b"tR"


HUGE = pickle.dumps(10**12, 0)[:-1]
PICKLES = {
    "zeros": (call("builtins.bytearray", HUGE), "bytes that it does not hold"),
    "zeros by a class": (b"(" + HUGE + b"ibuiltins\nbytes\n", "bytes that it does not hold"),
    "a false length": (b"\x96" + (2**40).to_bytes(8, "little"), "ends early"),
    "a range's items": (call("builtins.list", call("builtins.range", HUGE)), "YULOH_MAX_EXPANSION"),
    "a range as arguments": (b"K\1" + call("builtins.range", HUGE) + b"R", "no arguments"),
    "a tuple that doubles": (b"})" + b"2\x86" * 60 + b"Ns", "YULOH_MAX_EXPANSION"),
    "a list that doubles, as text": (call("builtins.str", b"]" + b"q\0(h\0h\0l" * 60), "YULOH_MAX_EXPANSION"),
    "a list put into itself": (b"]q\0" + call("builtins.slice", b"K\0") + b"h\0s", "assigns to a sequence"),
    "a deep key": (b"})" + b"\x85" * 500_000 + b"Ns", "nested too deeply"),
}


@pytest.mark.parametrize("name", PICKLES)
def test_a_small_pickle_stays_small(name, monkeypatch):
    monkeypatch.setattr(limits, "ANY_FILE_MAY_GIVE", 1 << 20)
    body, cause = PICKLES[name]
    with pytest.raises(ValueError, match=cause):
        paddle.load(io.BytesIO(b"\x80\x05" + body + b"."))


def test_one_array_may_become_only_so_many_tensors(monkeypatch):
    monkeypatch.setattr(limits, "ANY_FILE_MAY_GIVE", 0)
    data = pickle.dumps([np.ones(10_000)] * 500)
    with pytest.raises(ValueError, match="YULOH_MAX_EXPANSION"):
        paddle.load(io.BytesIO(data))
    monkeypatch.setenv("YULOH_MAX_EXPANSION", "600")
    assert len(paddle.load(io.BytesIO(data))) == 500


@pytest.mark.parametrize("kind", ["zip", "tar", "long name"])
def test_an_archive_may_expand_only_so_far(kind, tmp_path, monkeypatch):
    path, zeros = tmp_path / "archive", bytes(1 << 20)
    if kind == "zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("zeros", zeros)
    else:
        member = tarfile.TarInfo("zeros")
        member.size, member.pax_headers = (
            (len(zeros), {}) if kind == "tar" else (0, {"note": "a" * len(zeros)})
        )
        with tarfile.open(path, "w:gz") as archive:
            archive.addfile(member, io.BytesIO(zeros))
    assert archives.unpack(path, tmp_path / "within what any file may give") == ["zeros"]
    monkeypatch.setattr(limits, "ANY_FILE_MAY_GIVE", 0)
    with pytest.raises(ValueError, match=r"archive cannot be unpacked.*YULOH_MAX_EXPANSION"):
        archives.unpack(path, tmp_path / "refused")
    assert not (tmp_path / "refused").exists()


def test_telling_an_archive_does_not_read_a_huge_header(tmp_path, monkeypatch):
    (member := tarfile.TarInfo("a")).pax_headers = {"note": "a" * (8 << 20)}
    with tarfile.open(path := tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.addfile(member)
    monkeypatch.setattr(limits, "ANY_FILE_MAY_GIVE", 0)
    tracemalloc.start()
    try:
        assert archives.is_archive(path)
        assert tracemalloc.get_traced_memory()[1] < 2 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "size", "cause"), [("b", -512, "negative size"), ("b/" * 900, 0, "NESTING")]
)
def test_a_tar_file_can_neither_circle_nor_burrow(name, size, cause, tmp_path):
    (member := tarfile.TarInfo(name)).size = size
    (path := tmp_path / "a.tar").write_bytes(
        tarfile.TarInfo("a").tobuf() + member.tobuf(tarfile.GNU_FORMAT) + bytes(1024)
    )
    with pytest.raises(ValueError, match=cause):
        archives.unpack(path, tmp_path / "out")
