"""What only a library with its model compiled in does."""

import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import yuloh as paddle
from tests.deploy.exported import create, export
from tests.deploy.interface import BAD_MODEL, INVALID_ARGUMENT, UNSUPPORTED, CallError, Interface
from tests.deploy.packages import WARNINGS, run_bare
from tests.inference import models
from tests.support.compare import assert_same
from yuloh import inference, nn
from yuloh._engine.formats.program_writer import Operation, Variable
from yuloh._engine.formats.weights import encode_params
from yuloh.static import InputSpec

X = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.fixture(scope="module")
def linear(linear_files, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CC", " ".join(["cc", *WARNINGS]))
        return export(linear_files, tmp_path_factory.mktemp("export"), (2, 4), (1 << 16, 4))


@pytest.fixture(scope="module")
def pd(linear):
    return Interface(linear.library)


def failure(function, *arguments, **named):
    with pytest.raises(CallError) as caught:
        function(*arguments, **named)
    return caught.value.status, str(caught.value)


def save(network, folder, *specs):
    paddle.jit.save(network, str(folder / "net"), list(specs))
    return folder / "net.json", folder / "net.pdiparams"


def in_python(files, *inputs):
    return inference.create_predictor(inference.Config(*files)).run(list(inputs))


# The model


def test_its_own_model_is_accepted_however_it_is_named(pd, linear_files, tmp_path):
    folder = tmp_path / "模型.v2"
    folder.mkdir()
    model, params = map(shutil.copy, linear_files, [folder / "other.pdmodel", folder / "other.pdiparams"])
    (folder / "notes.txt").write_text("not a model")
    for settings in [
        {},
        {"SetModel": [model, params]},
        {"SetModel": [folder, "other"]},
        {"SetModelDir": [folder]},
        {"SetModelDir": [folder / "other"]},
        {"SetProgFile": [model]},
    ]:
        with create(pd, **settings) as predictor:
            np.testing.assert_array_equal(predictor.run(X)[0], X @ models.WEIGHT)


@pytest.mark.parametrize("which", [0, 1], ids=["program", "params"])
@pytest.mark.parametrize("position", [20, -1])
def test_a_model_that_differs_by_one_bit_is_refused(pd, tmp_path, which, position):
    files = [*map(Path, models.linear(tmp_path))]
    contents = [bytearray(path.read_bytes()) for path in files]
    contents[which][position] ^= 1
    files[which].write_bytes(contents[which])
    buffers = [part for data in contents for part in (bytes(data), len(data))]
    for settings in [{"SetModel": files}, {"SetModelDir": [tmp_path]}, {"SetModelBuffer": buffers}]:
        status, message = failure(create, pd, **settings)
        assert (
            status == BAD_MODEL and "only the model that it was compiled from (inference.pdmodel)" in message
        )


def test_missing_files_are_named(pd, tmp_path):
    assert "absent cannot be read: No such file" in failure(create, pd, SetModelDir=[tmp_path / "absent"])[1]
    os.remove(models.linear(tmp_path)[1])
    assert "inference.pdiparams cannot be read" in failure(create, pd, SetModelDir=[tmp_path])[1]


def test_a_file_for_each_parameter_is_as_good_as_a_combined_one(tmp_path):
    weights = {"b": np.float32([1, 2, 3]), "a": np.float32([[4], [5]])}
    ops = [
        Operation("elementwise_add", {"X": "x", "Y": "b"}, {"Out": "t"}, {"axis": -1}),
        Operation("elementwise_mul", {"X": "t", "Y": "a"}, {"Out": "y"}, {"axis": -1}),
    ]
    model, params = models.save(tmp_path / "combined", ops, [Variable("x", (2, 3))], ["x"], ["y"], weights)
    (folder := tmp_path / "separate").mkdir()
    shutil.copy(model, folder / "__model__")
    for name, data in weights.items():
        (folder / name).write_bytes(encode_params({name: data}))
    pd = Interface(export((folder, None), tmp_path / "out").library)
    for settings in [{"SetModelDir": [folder]}, {"SetModel": [model, params]}]:
        with create(pd, **settings) as predictor:
            assert predictor.run(np.zeros((2, 3), np.float32))[0].tolist() == [[4, 8, 12], [5, 10, 15]]
    (folder / "b").write_bytes(encode_params({"b": weights["b"] + 1}))
    assert failure(create, pd, SetModelDir=[folder])[0] == BAD_MODEL


# Shapes and data


def test_shapes_are_paired_in_order_and_others_are_refused(tmp_path):
    files = models.sum_and_difference(tmp_path)
    pd = Interface(export(files, tmp_path / "out", "a=2", "b=2", "a=3", "b=1", "a=0", "b=0").library)
    with create(pd, SetModel=files) as predictor:
        for b, a in [([5, 7], [1, 2]), ([5], [1, 2, 3]), ([], [])]:
            b, a = np.float32(b), np.float32(a)
            np.testing.assert_array_equal(predictor.run(b, a), [b + a, b - a])
        assert failure(predictor.run, np.float32([1]), np.float32([1, 2])) == (
            INVALID_ARGUMENT,
            "This library was not compiled for b=[1], a=[2]. It has: b=[2], a=[2]; b=[1], a=[3]; "
            "b=[0], a=[0]. Export the model again with another --shape.",
        )


def test_names_stay_text(tmp_path):
    name, result = 'a="b"\\n??/名 %s%n*/', '"); int x; //\n'
    ops = [Operation("relu", {"X": name}, {"Out": result}, {})]
    files = models.save(tmp_path, ops, [Variable(name, (-1,))], [name], [result])
    pd = Interface(export(files, tmp_path / "out", f"{name}=2").library)
    with create(pd) as predictor:
        assert pd.TensorGetName(predictor.outputs[0]).decode() == result
        np.testing.assert_array_equal(predictor.run(np.float32([-1, 2])), [[0, 2]])
        assert f"{name}=[3]" in failure(predictor.run, np.float32([1, 2, 3]))[1]


class Tagger(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words, self.lstm = nn.Embedding(50, 32, padding_idx=0), nn.LSTM(32, 256)
        self.narrow = nn.Linear(256, 32)
        self.encoder = nn.TransformerEncoderLayer(32, 2, 32)

    def forward(self, ids):
        is_word = ids != 0
        mask = (is_word.astype("float32").unsqueeze([1, 2]) - 1) * 1e4
        scores = self.encoder(self.narrow(self.lstm(self.words(ids))[0]), mask)
        return scores, scores.argmax(-1) // 2, is_word.sum(1)


def test_a_text_model_runs_on_any_threads_and_survives_bad_ids(tmp_path):
    paddle.seed(0)
    files = save(Tagger(), tmp_path, InputSpec([None, 6], "int64", "ids"))
    pd, ids = Interface(export(files, tmp_path / "out", (2, 6)).library), np.int64([[3, 49, 1, 7, 0, 0]] * 2)
    expected = in_python(files, ids)
    for threads in (1, 2, 5):
        with create(pd, threads) as predictor:
            status, message = failure(predictor.run, ids + 1)
            assert status == INVALID_ARGUMENT
            assert message.endswith("embedding: index 50 is out of range. It must be in [0, 50).")
            for got, wanted in zip(predictor.run(ids), expected, strict=True):
                np.testing.assert_array_equal(got, wanted, strict=True)


def test_a_lod_is_refused(tmp_path):
    ops = [Operation("relu", {"X": "x"}, {"Out": "y"}, {})]
    variables = [Variable("x", (2, 4), lod_level=1), Variable("y", (2, 4), lod_level=1)]
    pd = Interface(export(models.save(tmp_path, ops, variables, ["x"], ["y"]), tmp_path / "out").library)
    with create(pd) as predictor:
        np.testing.assert_array_equal(predictor.run(X - 3)[0], np.maximum(X - 3, 0))
        pd.set_lod(predictor.inputs[0], [[0, 2]])
        assert failure(predictor.run, X)[0] == UNSUPPORTED


def test_weights_that_grow_when_packed_are_packed_at_create(tmp_path):
    paddle.seed(0)
    network = nn.Sequential(*(nn.Conv2D(160, 160, 3, padding=1) for _ in range(4)))
    files, shapes = save(network, tmp_path, InputSpec([None, 160, None, None])), [(1, 4, 4), (2, 24, 24)]
    package = export(files, tmp_path / "out", *[(batch, 160, *sides) for batch, *sides in shapes])
    assert package.library.stat().st_size < files[1].stat().st_size + 2e6
    pd = Interface(package.library)
    for batch, *sides in shapes:  # Each uses another size of patch, and makes the weights afresh.
        data = np.random.default_rng(0).standard_normal((batch, 160, *sides), np.float32)
        with create(pd, 2) as predictor:
            assert_same(predictor.run(data)[0], in_python(files, data)[0], 1e-4, "the result")


class Tied(nn.Layer):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(9001, 80)

    def forward(self, ids):
        return paddle.matmul(self.words(ids), self.words.weight, transpose_y=True)


def test_a_table_that_is_also_multiplied_is_stored_once(tmp_path):
    files, ids = save(Tied(), tmp_path, InputSpec([3], "int64")), np.int64([0, 9000, 17])
    package = export(files, tmp_path / "out")
    assert package.library.stat().st_size < files[1].stat().st_size + 5e5
    with create(Interface(package.library)) as predictor:
        np.testing.assert_array_equal(predictor.run(ids)[0], in_python(files, ids)[0])


# Threads and memory


def threads_beyond(before, expected):
    """A thread that has been joined may be listed for a moment longer."""
    deadline = time.monotonic() + 10
    while len(new := set(os.listdir("/proc/self/task")) - before) > expected and time.monotonic() < deadline:
        time.sleep(0.01)
    return len(new)


@pytest.mark.parametrize(
    ("threads", "variables", "expected"),
    [
        (1, {"YULOH_NUM_THREADS": "junk"}, 1),
        (5, {"YULOH_NUM_THREADS": "2"}, 5),
        (None, {"YULOH_NUM_THREADS": " 3 ", "OMP_NUM_THREADS": "2"}, 3),
        (None, {"YULOH_NUM_THREADS": "", "OMP_NUM_THREADS": "4,2"}, 4),
        (None, {"YULOH_NUM_THREADS": "", "OMP_NUM_THREADS": "junk"}, None),
    ],
)
def test_threads_are_as_asked_and_end_with_the_predictor(pd, monkeypatch, threads, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    expected = expected or inference.Config().cpu_math_library_num_threads()
    data = np.resize(X, (1 << 16, 4))
    wanted, before = data @ models.WEIGHT, set(os.listdir("/proc/self/task"))
    with create(pd, threads) as predictor:
        np.testing.assert_array_equal(predictor.run(data)[0], wanted)
        assert threads_beyond(before, expected - 1) == expected - 1
    assert threads_beyond(before, 0) == 0


def test_a_thread_count_that_is_junk_is_refused(pd, monkeypatch):
    monkeypatch.setenv("YULOH_NUM_THREADS", "2x")
    assert "YULOH_NUM_THREADS is '2x'" in failure(create, pd, None)[1]


def test_clones_run_at_once(pd):
    def work(clone, number):
        data = np.resize(X + number, (1 << 16, 4))
        with clone:
            return all(np.array_equal(clone.run(data)[0], data @ models.WEIGHT) for _ in range(10))

    with create(pd, 2) as original:
        clones = [original.clone() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(work, clones, range(3)))


def test_an_idle_arena_is_given_back(pd):
    with create(pd) as predictor:
        (result,) = predictor.run(X)
        assert [pd.PredictorTryShrinkMemory(predictor.pointer) > 0 for _ in range(3)] == [False, True, False]
        np.testing.assert_array_equal(pd.fetch(predictor.outputs[0]), result)
        np.testing.assert_array_equal(predictor.run(X)[0], result)


def test_a_host_may_fork_and_close_the_library(linear, linear_files, tmp_path):
    assert run_bare(linear.build_host(tmp_path / "host"), linear.library, *linear_files) == "done\n"
