"""A damaged file gets an error that names it and the cause, whichever way it comes in."""

import gzip
import io
import json
import pickle
import re
import tarfile
import zipfile

import numpy as np
import pytest

import yuloh
from tests.faults import model_doors as doors
from tests.faults.model_doors import BIAS, HTML_PAGE, LFS_POINTER, SUFFIXES, WEIGHT
from tests.support.commands import command
from yuloh import distributed, static
from yuloh._engine.formats.program_desc import parse_program
from yuloh._engine.formats.tensor_stream import encode_tensor


def half(contents):
    return contents[: len(contents) // 2]


def records(*arrays):
    return b"".join(map(encode_tensor, arrays))


def newer(program):
    if program.startswith(b"{"):
        document = json.loads(program)
        document["base_code"]["version"] += 1
        return json.dumps(document).encode()
    message = parse_program(program)
    message.version.version = 4_000_000
    return message.SerializeToString()


# Each gives the damaged file from the sound program and params, and the cause that the error must state.
BAD_PROGRAMS = {
    "half": (lambda program, params: half(program), "truncated|cut short"),
    "empty": (lambda *_: b"", "is empty"),
    "lfs": (lambda *_: LFS_POINTER, "Git LFS pointer"),
    "html": (lambda *_: HTML_PAGE, "HTML page"),
    "json_error_page": (lambda *_: b'{"error": "Entry not found"}', "not a Paddle program"),
    "gzipped": (lambda program, params: gzip.compress(program), "is an archive"),
    "swapped": (lambda program, params: params, "swapped"),
    "newer": (lambda program, params: newer(program), r"version (5|4\.0\.0), but yuloh reads"),
}
BAD_PARAMS = {
    "half": (lambda program, params: half(params), "truncated"),
    "empty": (lambda *_: b"", "is empty"),
    "absent": (lambda *_: None, "does not exist"),
    "zeros": (lambda program, params: bytes(len(params)), "not valid"),
    "lfs": (lambda *_: LFS_POINTER, "Git LFS pointer"),
    "html": (lambda *_: HTML_PAGE, "HTML page"),
    "swapped": (lambda program, params: program, "swapped"),
    "checkpoint": (lambda *_: pickle.dumps({"weight": WEIGHT}, 4), "is a pickle"),
    "newer": (lambda program, params: b"\1" + params[1:], "version 1, but yuloh reads"),
    "other_shapes": (lambda *_: records(BIAS[:2], WEIGHT[:, :2]), "another model"),
    "other_shapes_of_equal_size": (lambda *_: records(BIAS, WEIGHT.T), "another model"),
    "other_dtype": (lambda *_: records(BIAS, WEIGHT.astype("int32")), "another model"),
    "fewer": (lambda *_: records(BIAS), "another model"),
    "more": (lambda *_: records(BIAS, WEIGHT, BIAS), "another model"),
}


def assert_every_door_refuses(model, scratch, message):
    scratch.mkdir()
    for door in doors.FILE_DOORS:
        with pytest.raises(ValueError, match=message):
            door(model, scratch)
    with pytest.raises(ValueError, match=message):
        command("export", model, "--to", "c", "--shape", "1,4", "-o", scratch / "library")
    assert {path.name for path in scratch.iterdir()} == {"x.npy", "packed.tar"}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("damage", "cause"), BAD_PROGRAMS.values(), ids=BAD_PROGRAMS)
def test_a_damaged_program(tmp_path, suffix, damage, cause):
    program, params = doors.exported(suffix)
    model = doors.write(tmp_path / "model", suffix, bad := damage(program, params), params)
    assert_every_door_refuses(model, tmp_path / "scratch", rf"net\{suffix} .*({cause})")
    with pytest.raises(ValueError, match=f"model buffer .*({cause})"):
        doors.from_buffers(bad, params)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("damage", "cause"), BAD_PARAMS.values(), ids=BAD_PARAMS)
def test_damaged_params(tmp_path, suffix, damage, cause):
    program, params = doors.exported(suffix)
    model = doors.write(tmp_path / "model", suffix, program, bad := damage(program, params))
    assert_every_door_refuses(model, tmp_path / "scratch", rf"net\.pdiparams .*({cause})")
    if bad is not None:
        with pytest.raises(ValueError, match=f"params buffer .*({cause})"):
            doors.from_buffers(program, bad)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_swapped_arguments(tmp_path, suffix):
    model = doors.write(tmp_path, suffix, *doors.exported(suffix))
    params = model.with_suffix(".pdiparams")
    names = {"model_filename": params.name, "params_filename": model.name}
    for load in (
        lambda: doors.predict(yuloh.inference.Config(params, model)),
        lambda: command("run", params, "--params", model, "--random"),
        lambda: command("convert", params, "--params", model, "-o", tmp_path / "out"),
        lambda: yuloh.jit.load(tmp_path, **names),
        lambda: yuloh.load(tmp_path, **names),
        lambda: static.load_inference_model(tmp_path, static.Executor(), **names),
    ):
        with pytest.raises(ValueError, match=r"net\.\w+ holds .* swapped"):
            load()


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damage_is_seen_after_the_sound_files_were_cached(tmp_path, suffix):
    program, params = doors.exported(suffix)
    model = doors.write(tmp_path, suffix, program, params)
    np.testing.assert_array_equal(doors.by_config(model, None), doors.Y)
    doors.write(tmp_path, suffix, None, records(BIAS, WEIGHT.T))
    with pytest.raises(ValueError, match="another model"):
        doors.by_config(model, None)


@pytest.mark.parametrize("door", [doors.by_jit, doors.by_load])
@pytest.mark.parametrize(
    ("info", "cause"),
    [
        (b"", "is empty"),
        (LFS_POINTER, "LFS"),
        (pickle.dumps([1]), "does not describe"),
        (pickle.dumps({"linear_0.w_0": 1}), "does not describe"),
    ],
    ids=["empty", "lfs", "list", "checkpoint"],
)
def test_a_damaged_description_of_the_params(tmp_path, door, info, cause):
    model = doors.write(tmp_path, ".pdmodel", *doors.exported(".pdmodel"))
    (tmp_path / "net.pdiparams.info").write_bytes(info)
    with pytest.raises(ValueError, match=rf"net\.pdiparams\.info .*{cause}"):
        door(model, None)


# Archives


def packed(kind, program, params):
    """The members are stored as they are, so that a changed weight still inflates."""
    stream, files = io.BytesIO(), {"m/net.json": program, "m/net.pdiparams": params}
    if kind == "zip":
        with zipfile.ZipFile(stream, "w") as archive:
            for name, contents in files.items():
                archive.writestr(name, contents)
        return stream.getvalue()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, contents in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(contents)
            archive.addfile(member, io.BytesIO(contents))
    return stream.getvalue() if kind == "tar" else gzip.compress(stream.getvalue(), 0)


def cut_in_the_weights(contents):
    return contents[: contents.index(WEIGHT.tobytes()) + 8]


def with_another_weight(contents):
    return contents.replace(WEIGHT.tobytes(), (WEIGHT + 1).tobytes())


def encrypted(contents):
    return re.sub(rb"(PK\x01\x02....)\0", lambda match: match[1] + b"\1", contents, flags=re.DOTALL)


BAD_ARCHIVES = [
    *((kind, cut_in_the_weights, "is damaged") for kind in ("tar", "tar.gz", "zip")),
    *((kind, with_another_weight, "is damaged.*CRC") for kind in ("tar.gz", "zip")),
    ("tar.gz", lambda contents: contents[:-4], "is damaged"),
    ("tar", lambda contents: contents[:300], "is damaged: it is cut short"),
    ("zip", encrypted, "encrypted"),
    ("tar", lambda _: b"", "is empty"),
    ("tar", lambda _: LFS_POINTER, "Git LFS pointer"),
    ("zip", lambda _: HTML_PAGE, "HTML page"),
]


@pytest.mark.parametrize(("kind", "damage", "cause"), BAD_ARCHIVES)
def test_a_damaged_archive(tmp_path, kind, damage, cause):
    path = tmp_path / f"packed.{kind}"
    path.write_bytes(damage(packed(kind, *doors.exported(".json"))))
    for door in doors.DOORS:
        with pytest.raises(ValueError, match=rf"packed\.{kind} .*{cause}"):
            door(path, tmp_path)


def test_a_damaged_member_is_named_with_its_archive(tmp_path):
    (tmp_path / "packed.zip").write_bytes(packed("zip", doors.exported(".json")[0], LFS_POINTER))
    with pytest.raises(ValueError, match=r"packed\.zip.m.net\.pdiparams is a Git LFS pointer"):
        doors.by_config(tmp_path / "packed.zip", None)


# Checkpoints


def trained(weight=WEIGHT, bias=BIAS):
    network = doors.network(weight, bias)
    model = yuloh.Model(network)
    model.prepare(yuloh.optimizer.Adam(parameters=network.parameters()), yuloh.nn.MSELoss())
    model.train_batch([doors.X], [np.zeros((1, len(bias)), "float32")])
    return model


def state_of(model):
    state = model.network.state_dict() | model._optimizer.state_dict()
    return {key: value.numpy().tolist() for key, value in state.items()}


BAD_CHECKPOINTS = {
    "half": (half, "truncated"),
    "empty": (lambda _: b"", "is empty"),
    "lfs": (lambda _: LFS_POINTER, "Git LFS pointer"),
    "html": (lambda _: HTML_PAGE, "HTML page"),
    "text": (lambda _: b"Entry not found\n", "not in any of Paddle's formats"),
    "program": (lambda _: doors.exported(".pdmodel")[0], "holds a program"),
    "newer": (lambda contents: b"\x80\6" + contents[2:], "protocol 6, but yuloh reads"),
}


@pytest.mark.parametrize("suffix", [".pdparams", ".pdopt"])
@pytest.mark.parametrize(("damage", "cause"), BAD_CHECKPOINTS.values(), ids=BAD_CHECKPOINTS)
def test_a_damaged_checkpoint(tmp_path, suffix, damage, cause):
    prefix, file = tmp_path / "net", tmp_path / f"net{suffix}"
    trained().save(str(prefix))
    file.write_bytes(damage(file.read_bytes()))
    before = state_of(model := trained(WEIGHT + 1))
    for load in (
        lambda: yuloh.load(file),
        lambda: model.load(prefix),
        lambda: static.load_program_state(prefix),
    ):
        with pytest.raises(ValueError, match=rf"net\{suffix} .*{cause}"):
            load()
    assert state_of(model) == before


@pytest.mark.parametrize("suffix", [".pdparams", ".pdopt"])
@pytest.mark.parametrize("source", ["other_shapes", "swapped", "one_tensor", "no_tensors"])
def test_a_checkpoint_of_something_else_changes_nothing(tmp_path, suffix, source):
    trained().save(str(tmp_path / "net"))
    trained(WEIGHT[:, :2], BIAS[:2]).save(str(tmp_path / "other"))
    wrong = {
        "other_shapes": yuloh.load(tmp_path / f"other{suffix}"),
        "swapped": yuloh.load(tmp_path / ("net.pdopt" if suffix == ".pdparams" else "net.pdparams")),
        "one_tensor": yuloh.ones([3]),
        "no_tensors": dict.fromkeys(yuloh.load(tmp_path / f"net{suffix}"), "text"),
    }
    yuloh.save(wrong[source], tmp_path / f"net{suffix}")
    before = state_of(model := trained(WEIGHT + 1))
    with pytest.raises((ValueError, TypeError, AssertionError), match=rf"net\{suffix}"):
        model.load(tmp_path / "net")
    assert state_of(model) == before


@pytest.mark.parametrize("pattern", ["*.json", "*.data"])
@pytest.mark.parametrize("name", ["empty", "lfs", "html"])
def test_a_distributed_checkpoint_that_was_not_fetched(tmp_path, pattern, name):
    distributed.save_state_dict({"w": yuloh.ones([3])}, tmp_path)
    [file], (damage, cause) = tmp_path.glob(pattern), BAD_CHECKPOINTS[name]
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(ValueError, match=f"{file.name} .*{cause}"):
        distributed.load_state_dict({"w": yuloh.zeros([3])}, tmp_path)
