"""A pickle runs nothing and reaches no memory of its choosing, wherever it is read."""

import collections
import copyreg
import io
import os
import pickle
import subprocess
import tarfile

import numpy as np
import pytest

import yuloh
from tests.support.pickles import Call
from yuloh import nn, static

REBUILD, EMPTY, _ = np.empty(0).__reduce__()
SCALAR, FROM_BUFFER = np.float32().__reduce__()[0], np.zeros(1).__reduce_ex__(5)[0]
OBJECT = np.dtype(object)


def load(contents):
    return yuloh.load(io.BytesIO(contents), return_numpy=True)


def ops(value):
    """Return the opcodes that push a value, without touching the memo."""
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream, 2)
    pickler.fast = True
    pickler.dump(value)
    return stream.getvalue()[2:-1]


def program(*parts):
    return pickle.PROTO + b"\2" + b"".join(parts) + pickle.STOP


KEEP, RECALL = pickle.BINPUT + b"\1", pickle.BINGET + b"\1"


def marking(marker):
    """Return pickles that each create the file `marker` under an ordinary unpickler."""
    command, code = f"touch {marker}", f"open({str(marker)!r}, 'w').close()"
    system = Call(os.system, (command,))
    calls = {
        "system": system,
        "eval": Call(eval, (code,)),
        "exec": Call(exec, (code,)),
        "subprocess": Call(subprocess.call, (["touch", str(marker)],)),
        "second_pickle": Call(pickle.loads, (pickle.dumps(system),)),
        "numpy_function": Call(np.savetxt, (str(marker), [1])),
        "object_array": Call(REBUILD, EMPTY, (1, (1,), OBJECT, False, [system])),
        "dtype_metadata": np.dtype("f4", metadata={"note": system}),
    }
    return {name: pickle.dumps({"w": call}, 4) for name, call in calls.items()} | {
        "protocol_0": pickle.dumps(system, 0),
        "python_2": b"c__builtin__\neval\n(V" + code.encode() + b"\ntR.",
        "instance": b"(V" + command.encode() + b"\nios\nsystem\n.",
        "dotted_name": b"\x80\4csubprocess\nos.system\n(V" + command.encode() + b"\ntR.",
    }


@pytest.mark.parametrize("name", marking("marker"))
def test_no_call_is_made(tmp_path, name):
    marker = tmp_path / "marker"
    with pytest.raises(ValueError, match="could run any code"):
        load(marking(marker)[name])
    assert not marker.exists()
    pickle.loads(marking(marker)[name])
    assert marker.exists()


def through_model(folder, contents, suffix):
    network = nn.Linear(2, 2)
    model = yuloh.Model(network)
    model.prepare(yuloh.optimizer.Adam(parameters=network.parameters()))
    model.save(str(folder / "net"))
    (folder / f"net{suffix}").write_bytes(contents)
    model.load(str(folder / "net"))


def through_info(folder, contents, load):
    yuloh.jit.save(nn.Linear(2, 2), str(folder / "net"), [static.InputSpec([1, 2])])
    (folder / "net.pdiparams.info").write_bytes(contents)
    load(str(folder / "net"))


def through_state(folder, contents):
    (folder / "net.pdparams").write_bytes(contents)
    static.load_program_state(str(folder / "net"))


def through_hub(folder, contents):
    (folder / "net.pdparams").write_bytes(contents)  # and so nothing is fetched
    yuloh.hub.load_state_dict_from_url("http://127.0.0.1/net.pdparams", str(folder))


def through_dataset(folder, contents):
    (folder / "data_batch_1").write_bytes(contents)
    with tarfile.open(folder / "cifar.tar", "w") as archive:
        archive.add(folder / "data_batch_1", "data_batch_1")
    yuloh.vision.datasets.Cifar10(str(folder / "cifar.tar"), download=False)


READERS = {
    "Model.load": lambda *given: through_model(*given, ".pdparams"),
    "Model.load_optimizer": lambda *given: through_model(*given, ".pdopt"),
    "jit.load": lambda *given: through_info(*given, yuloh.jit.load),
    "load_exported": lambda *given: through_info(*given, yuloh.load),
    "load_program_state": through_state,
    "hub": through_hub,
    "Cifar10": through_dataset,
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_every_reader_is_restricted(tmp_path, read):
    with pytest.raises(ValueError, match=r"\.system"):
        read(tmp_path, marking(tmp_path / "marker")["system"])
    assert not (tmp_path / "marker").exists()


def test_an_extension_code_is_checked_like_a_name(tmp_path):
    copyreg.add_extension(os.mkdir.__module__, "mkdir", 240)
    try:
        contents = pickle.dumps(Call(os.mkdir, (str(tmp_path / "made"),)), 2)
        assert pickle.loads(pickle.dumps(os.mkdir, 2)) is os.mkdir  # which is now in the shared cache
        with pytest.raises(ValueError, match="mkdir"):
            load(contents)
    finally:
        copyreg.remove_extension(os.mkdir.__module__, "mkdir", 240)
    assert not (tmp_path / "made").exists()


def dtype_with(spec, *state):
    return Call(np.dtype, (spec, False, True), (3, "|", *state))


def array_with(shape, dtype, elements):
    return Call(REBUILD, EMPTY, (1, shape, dtype, False, elements))


ADDRESS = {"__array_interface__": {"data": (8, False), "shape": (4,), "typestr": "|u1", "version": 3}}
FORGERIES = {
    "address_as_array": ops(Call(collections.OrderedDict, (), ADDRESS)),
    "address_in_a_slot": ops(Call(collections.Counter, (), (None, ADDRESS))),
    "method_replaced": ops(Call(collections.OrderedDict, (), {"items": list})),
    "freed_under_its_views": b"cbuiltins\nlist\n"
    + (ops(np.zeros((2, 1 << 18), ">f4")) + KEEP + pickle.TUPLE1 + pickle.REDUCE)
    + (RECALL + ops((1, (1,), np.dtype("u1"), False, b"a")) + pickle.BUILD + pickle.POP),
    "size_that_wraps": ops(array_with((np.uint8(16), np.uint8(16)), OBJECT, [])),
    "negative_sizes": ops(array_with((-1, -1), OBJECT, [1])),
    "bytes_as_objects": ops(array_with((8,), OBJECT, b"A" * 8)),
    "buffer_as_objects": ops(Call(FROM_BUFFER, (b"A" * 8, OBJECT, (1,), "C"))),
    "scalar_as_object": ops(Call(SCALAR, (OBJECT, b"A" * 8))),
    "scalar_with_an_object": ops(Call(SCALAR, (np.dtype([("a", object)]), b"A" * 8))),
    "scalar_too_short": ops(Call(SCALAR, (np.dtype("V4096"), b"A"))),
    "field_beyond_the_element": ops(dtype_with("V8", None, ("a",), {"a": (OBJECT, 1 << 30)}, 8, 1, 27)),
    "field_over_an_object": ops(
        dtype_with("V8", None, ("a", "b"), {"a": (OBJECT, 0), "b": (np.dtype("i8"), 0)}, 8, 1, 27)
    ),
    "field_without_a_dtype": ops(dtype_with("V8", None, ("a",), {"a": (1.5, 0)}, 8, 1, 16)),
    "hidden_object": ops(dtype_with("V8", None, ("a",), {"a": (OBJECT, 0)}, 8, 1, 16)),
    "false_itemsize": ops(dtype_with("V8", (np.dtype("f8"), (99,)), None, None, 8, 8, 0)),
    "dtype_changed": ops(OBJECT) + ops(np.dtype("i8").__reduce__()[2]) + pickle.BUILD,
    "class_changed": b"ccollections\nCounter\n" + ops((None, {"note": 1})) + pickle.BUILD,
    "stand_in_changed": b"cnumpy\ndtype\n" + ops((None, {"finish": list})) + pickle.BUILD,
    "function_changed": b"cbuiltins\neval\n" + ops((None, {"__defaults__": (1,)})) + pickle.BUILD,
    "outside_object": ops("id") + pickle.BINPERSID,
}


@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_allowed_names_cannot_be_turned_against_memory(forgery):
    with pytest.raises(ValueError, match="damaged"):
        load(program(forgery))
    assert not hasattr(collections.Counter, "note")


def test_a_dtype_keeps_nothing_that_the_pickle_can_change():
    state = ops(3) + ops("|") + ops(None) + ops(("a",)) + RECALL + ops(8) + ops(1) + ops(27)
    dtype = load(
        program(
            ops({"a": (OBJECT, 0)}) + KEEP + pickle.POP,
            ops(Call(np.dtype, ("V8", False, True))) + pickle.MARK + state + pickle.TUPLE + pickle.BUILD,
            RECALL + ops("a") + ops((OBJECT, 1 << 30)) + pickle.SETITEM + pickle.POP,
        )
    )
    assert dict(dtype.fields) == {"a": (OBJECT, 0)}


DTYPES = [
    *map(np.dtype, ["?", ">i2", "g", "c16", "S3", ">U2", "V5", "O", "M8", "M8[ns]", ">m8[3s]", "2f4"]),
    np.dtype([("a", "i1"), ("b", "f8")], align=True),
    np.dtype([(("title", "a"), ">i4", (2,)), ("b", [("c", "O"), ("d", "U1")])]),
    np.dtype({"names": ["a", "b"], "formats": ["i2", "i2"], "offsets": [4, 0], "itemsize": 9}),
    np.dtype("f4", metadata={"unit": "m"}),
]


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("protocol", [2, 5])
def test_honest_arrays_load_as_numpy_loads_them(dtype, protocol):
    contents = pickle.dumps([dtype, np.zeros((2, 3, 4), dtype).swapaxes(0, 1), np.zeros(0, dtype)], protocol)
    (got, *arrays), (_, *wanted) = load(contents), pickle.loads(contents)
    assert (got, repr(got), got.metadata) == (dtype, repr(dtype), dtype.metadata)
    for array, other in zip(arrays, wanted, strict=True):
        np.testing.assert_array_equal(array, other, strict=True)


def test_an_ordered_dict_keeps_its_notes():
    state = collections.OrderedDict(a=1)
    state._metadata = {"version": 2}
    assert load(pickle.dumps(state))._metadata == {"version": 2}
