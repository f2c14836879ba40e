"""Finding, reading and refusing model and params files."""

import io
import pickle
import struct
import tarfile

import numpy as np
import pytest

from yuloh._engine.base import dtypes
from yuloh._engine.base.errors import ModelError, UnsupportedOpsError
from yuloh._engine.formats import load_model, load_model_from_memory, locate
from yuloh._engine.formats.program_writer import Operation, Variable, encode_program
from yuloh._engine.formats.tensor_stream import encode_tensor
from yuloh._engine.formats.weights import encode_params, read_combined
from yuloh._engine.ir import TensorType, unknown

# Bytewise, these sort as Z, w_10, w_2.
WEIGHTS = {
    "w_2": np.arange(3, dtype="float32"),
    "Z": np.ones((2, 3), "float32"),
    "w_10": np.full(1, 7, "float32"),
}
PARAMS = encode_params(WEIGHTS)
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
HTML = b"\n\n<!DOCTYPE html>\n<html><body>Not found</body></html>"


def program_with(weights, type="sum"):
    variables = [Variable(name, data.shape, data.dtype, persistable=True) for name, data in weights.items()]
    ops = [Operation(type, {"X": ["x", *weights]}, {"Out": "y"})]
    return encode_program(ops, [Variable("x", [-1, 3]), *variables], ["x"], ["y"])


PROGRAM = program_with(WEIGHTS)


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)


def archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        tar.addfile(tarfile.TarInfo("inference.pdmodel"))
    return buffer.getvalue()


def assert_has_weights(graph, weights=WEIGHTS):
    assert {name: data.tolist() for name, data in graph.parameters().items()} == {
        name: data.tolist() for name, data in weights.items()
    }


@pytest.mark.parametrize(
    ("names", "given", "found"),
    [
        ("net.pdmodel net.pdiparams net.pdiparams.info", ".", "net.pdmodel net.pdiparams"),
        ("net.v1.pdmodel net.v1.pdiparams", "net.v1", "net.v1.pdmodel net.v1.pdiparams"),
        ("net.pdmodel net.pdiparams", "net.pdiparams", "net.pdmodel net.pdiparams"),
        ("net.pdmodel net.json net.pdiparams", ".", "net.json net.pdiparams"),
        ("net.pdmodel net.json net.pdiparams", "net.pdmodel", "net.pdmodel net.pdiparams"),
        ("net.pdmodel net.pdiparams config.json", ".", "net.pdmodel net.pdiparams"),
        ("net.pdmodel net.pdiparams net/notes", "net", "net.pdmodel net.pdiparams"),
        ("net.pdmodel", ".", "net.pdmodel net.pdiparams"),
        ("net.pdmodel net.pdparams", ".", "net.pdmodel net.pdparams"),
        ("__model__ __params__", ".", "__model__ __params__"),
        ("model params", ".", "model params"),
        ("__model__ fc_0.w_0", "__model__", "__model__"),
    ],
)
def test_locate(tmp_path, names, given, found):
    programs = {name: b'{"base_code": {}}' for name in names.split() if name == "net.json"}
    write(tmp_path, dict.fromkeys(names.split(), b"{}") | programs)
    model, *params = (tmp_path / name for name in found.split())
    assert locate(tmp_path / given) == (model, params[0] if params else None)


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        ("notes.json", ".", "holds no model"),
        ("a.pdmodel b.pdmodel", ".", r"several models \(a.pdmodel, b.pdmodel\)"),
        ("a.pdmodel", "b", "b.pdmodel exists"),
    ],
)
def test_locate_explains_what_it_did_not_find(tmp_path, names, given, message):
    write(tmp_path, dict.fromkeys(names.split(), b"{}"))
    with pytest.raises(ModelError, match=message):
        locate(tmp_path / given)


def test_formats_are_told_by_content(tmp_path):
    write(tmp_path, {"net.json": PROGRAM, "net.pdiparams": PARAMS})
    assert_has_weights(load_model(*locate(tmp_path)))
    assert_has_weights(load_model_from_memory(PROGRAM, PARAMS))


def test_a_file_per_variable(tmp_path):
    weights = {**WEIGHTS, "conv/bias": np.zeros(3, "float32")}
    files = {name: encode_tensor(data) for name, data in weights.items()}
    write(tmp_path, {"__model__": program_with(weights), **files})
    assert_has_weights(load_model(*locate(tmp_path)), weights)
    (tmp_path / "w_2").write_bytes(files["w_2"][:-1])
    with pytest.raises(ModelError, match=r"parameter file .*w_2 .*truncated"):
        load_model(*locate(tmp_path))
    (tmp_path / "w_2").unlink()
    with pytest.raises(ModelError, match="w_2 does not exist"):
        load_model(*locate(tmp_path))


@pytest.mark.parametrize("name", ["../w", "{root}/w"])
def test_a_variable_name_cannot_leave_the_folder(tmp_path, name):
    program = program_with({name.format(root=tmp_path): WEIGHTS["Z"]})
    write(tmp_path, {"model/__model__": program, "w": encode_tensor(WEIGHTS["Z"])})
    with pytest.raises(ModelError, match="leads out of the model's folder"):
        load_model(*locate(tmp_path / "model"))


@pytest.mark.parametrize("files", [{}, {"net.pdiparams": b""}], ids=["absent", "empty"])
def test_a_model_without_parameters_needs_no_params_file(tmp_path, files):
    write(tmp_path, {"net.pdmodel": program_with({}), **files})
    assert load_model(*locate(tmp_path)).parameters() == {}


BAD_PARAMS = {
    "missing": (None, "does not exist"),
    "empty": (b"", "is empty"),
    "cut_in_header": (PARAMS[:14], "parameter Z. It is truncated"),
    "cut_in_elements": (PARAMS[:-3], "parameter w_2. It is truncated"),
    "cut_between": (encode_tensor(WEIGHTS["Z"]), "ends after 1 of the model's 3 parameters, before w_10"),
    "too_long": (PARAMS + b"\0" * 5, "5 bytes left over"),
    "other_shape": (
        encode_params({**WEIGHTS, "Z": WEIGHTS["Z"].T}),
        r"float32\[3, 2\] where the model declares float32\[2, 3\]",
    ),
    "other_dtype": (encode_params({**WEIGHTS, "w_2": np.int64([0, 1, 2])}), r"w_2. It holds int64\[3\]"),
    "program": (PROGRAM, "swapped"),
    "json_program": (b'{"base_code": {}}', "swapped"),
    "pdparams": (pickle.dumps(WEIGHTS, protocol=4), "is a pickle, such as the .pdparams"),
    "lfs": (LFS_POINTER, "Git LFS pointer"),
    "html": (HTML, "HTML page"),
}


@pytest.mark.parametrize(("params", "cause"), BAD_PARAMS.values(), ids=BAD_PARAMS)
def test_bad_params_name_the_file_and_cause(tmp_path, params, cause):
    write(tmp_path, {"net.pdmodel": PROGRAM} | ({} if params is None else {"net.pdiparams": params}))
    with pytest.raises(ModelError, match=f"^The params file .*net.pdiparams .*{cause}"):
        load_model(*locate(tmp_path))
    if params is not None:
        with pytest.raises(ModelError, match=f"^The params buffer .*{cause}"):
            load_model_from_memory(PROGRAM, params)


BAD_MODELS = {
    "missing": (None, "does not exist"),
    "empty": (b"", "is empty"),
    "truncated": (PROGRAM[:-20], "truncated or damaged"),
    "params": (PARAMS, "swapped"),
    "pdparams": (pickle.dumps(WEIGHTS, protocol=2), "is a pickle"),
    "lfs": (LFS_POINTER, "Git LFS pointer"),
    "html": (HTML, "HTML page"),
    "tar": (archive(), "is an archive"),
    "text": (b"mode: paddle\n", "not in any of Paddle's formats"),
    "for_training": (encode_program([], [], [], []), "no fetch op"),
}


@pytest.mark.parametrize(("program", "cause"), BAD_MODELS.values(), ids=BAD_MODELS)
def test_bad_models_name_the_file_and_cause(tmp_path, program, cause):
    write(tmp_path, {"net.pdiparams": PARAMS} | ({} if program is None else {"net.pdmodel": program}))
    with pytest.raises(ModelError, match=f"^The model file .*net.pdmodel .*{cause}"):
        load_model(tmp_path / "net.pdmodel", tmp_path / "net.pdiparams")


def test_a_folder_is_not_a_params_file(tmp_path):
    write(tmp_path, {"net.pdmodel": PROGRAM})
    with pytest.raises(ModelError, match="is a folder"):
        load_model(tmp_path / "net.pdmodel", tmp_path)


def test_unsupported_ops_are_refused_before_weights_are_read():
    with pytest.raises(UnsupportedOpsError, match="my_op"):
        load_model_from_memory(program_with(WEIGHTS, "my_op"), b"")


def read_one(record, declared=None):
    return read_combined(io.BytesIO(record), "The file", {"w": declared})["w"]


@pytest.mark.parametrize("dtype", sorted(dtypes.ALL, key=str), ids=str)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 200)], ids=str)
def test_tensors_come_back_aligned_and_read_only(dtype, shape):
    data = (np.arange(np.prod(shape)) % 7).astype(dtype).reshape(shape)
    read = read_one(encode_tensor(data), TensorType(shape, dtype))
    assert (read.dtype, read.shape, read.tobytes()) == (dtype, shape, data.tobytes())
    assert not read.flags.writeable
    assert read.size == 0 or read.ctypes.data % 64 == 0


def test_a_record_with_lod_and_packed_sizes():
    lod = struct.pack("<IQQ3Q", 0, 1, 24, 0, 1, 2)
    desc = bytes([0x08, 2, 0x12, 2, 2, 1])
    record = lod + struct.pack("<Ii", 0, len(desc)) + desc + struct.pack("<2i", 5, 6)
    assert read_one(record).tolist() == [[5], [6]]


@pytest.mark.parametrize(
    ("stored", "declared"),
    [
        (np.zeros((4, 2), "float32"), (-1, 2)),
        (np.zeros((4, 2), "float32"), (unknown(), 2)),
        (np.zeros((), "float32"), (1,)),
        (np.zeros(3, "int8"), (3,)),
        (np.zeros((1, 3), "float32"), (3,)),
    ],
    ids=["open_size", "symbolic_size", "scalar", "quantised", "row_of_scales"],
)
def test_declarations_that_exporters_leave_loose(stored, declared):
    read = read_one(encode_tensor(stored), TensorType(declared, dtypes.FLOAT32))
    assert (read.dtype, read.shape) == (stored.dtype, stored.shape)
