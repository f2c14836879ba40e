"""The PD_* functions, on each kind of library: what they give, and every way to call them wrongly."""

import contextlib
import ctypes
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.deploy.exported import create
from tests.deploy.interface import (
    BAD_MODEL,
    INVALID_ARGUMENT,
    OUT_OF_MEMORY,
    UNSUPPORTED,
    CallError,
    Interface,
    declarations,
)
from tests.deploy.packages import run
from tests.inference import models
from tests.inference.models import WEIGHT
from yuloh import inference

X = np.arange(12, dtype=np.float32).reshape(3, 4)


@contextlib.contextmanager
def fails(match, status=INVALID_ARGUMENT):
    with pytest.raises(CallError, match=match) as caught:
        yield
    assert caught.value.status == status


@pytest.fixture(scope="session")
def pd(linear_package):
    return Interface(linear_package.library)


@pytest.fixture
def config(pd, linear_files):
    yield (config := pd.config(linear_files))
    pd.ConfigDestroy(config)


@pytest.fixture
def model(pd, config):
    predictor = pd.PredictorCreate(config)
    x, y = pd.PredictorGetInputHandle(predictor, "x"), pd.PredictorGetOutputHandle(predictor, "y")

    def check(data=X):
        assert pd.PredictorRun(predictor) == 1
        np.testing.assert_array_equal(pd.fetch(y), data @ WEIGHT)

    yield SimpleNamespace(predictor=predictor, x=x, y=y, check=check)
    # Whatever the test did to it, the predictor still works.
    pd.set_lod(x, [])
    pd.TensorShareExternalData(y, 0, None, 0, None, 0)
    pd.feed(x, X)
    check()
    pd.TensorDestroy(x)
    pd.PredictorDestroy(predictor)
    pd.TensorDestroy(y)


def test_exactly_the_declared_functions_are_exported(linear_package):
    symbols = run("nm", "--dynamic", "--defined-only", linear_package.library).splitlines()
    assert {line.split()[-1] for line in symbols} == set(declarations())


def test_no_symbol_is_undefined_and_only_the_c_library_is_needed(linear_package):
    listing = run("ldd", "-r", linear_package.library)
    assert "libc.so" in listing
    for word in ("undefined", "not found", "stdc++", "python", "LLVM"):
        assert word not in listing.replace(str(linear_package.folder), "")


def test_every_function_reports_a_null_handle(pd):
    for name, (result, parameters) in declarations().items():
        if not parameters or "*" not in parameters[0]:
            continue
        pd.GetVersion()
        returned = getattr(pd.raw, name)(*[0] * len(parameters))
        assert returned == -1 if result.startswith("PD_DataType") else not returned, name
        expected = b"" if name.endswith("Destroy") else f"The {parameters[0].split('*')[1]} is NULL.".encode()
        assert pd.raw.PD_GetLastError() == expected, name


def test_the_model_is_described(pd, model):
    predictor = model.predictor
    assert pd.GetVersion().decode() == inference.get_version()
    assert (pd.PredictorGetInputNum(predictor), pd.PredictorGetOutputNum(predictor)) == (1, 1)
    assert pd.texts(pd.PredictorGetInputNames(predictor)) == ["x"]
    assert pd.texts(pd.PredictorGetOutputNames(predictor)) == ["y"]
    assert pd.infos(pd.PredictorGetInputInfos(predictor)) == [("x", [-1, 4], 0)]
    assert pd.infos(pd.PredictorGetOutputInfos(predictor)) == [("y", [-1, 3], 0)]
    assert (pd.TensorGetName(model.y), pd.shape(model.y), pd.TensorGetDataType(model.y)) == (b"y", [0], 0)


def test_shapes_change_between_runs(pd, model):
    for rows in (2, 3, 2):
        pd.feed(model.x, X[:rows] + rows)
        model.check(X[:rows] + rows)


def test_data_is_written_and_read_in_place(pd, model):
    pd.reshape(model.x, X.shape)
    address = pd.TensorMutableDataFloat(model.x, 0)
    for data in (X, X + 1):
        pd.reshape(model.x, X.shape)
        ctypes.memmove(address, data.ctypes.data, data.nbytes)
        model.check(data)
    place, count = ctypes.c_int32(9), ctypes.c_int32()
    result = pd.TensorDataFloat(model.y, ctypes.byref(place), ctypes.byref(count))
    pd.PredictorTryShrinkMemory(model.predictor)
    assert (place.value, count.value) == (0, 9)
    assert ctypes.string_at(result, 36) == ((X + 1) @ WEIGHT).tobytes()


def test_the_callers_memory_is_shared(pd, model):
    data, result = np.zeros(13, np.float32)[1:].reshape(3, 4), np.zeros((3, 3), np.float32)
    pd.TensorShareExternalData(model.x, 0, data, 2, np.int32([3, 4]), 0)
    pd.TensorShareExternalData(model.y, 0, result, 2, np.int32([3, 3]), 0)
    data[:] = X
    model.check()
    np.testing.assert_array_equal(result, X @ WEIGHT)
    pd.TensorShareExternalData(model.y, 0, result, 1, np.int32([8]), 0)
    with fails(r"shape \[3, 3\], but the memory shared for it holds 8"):
        pd.PredictorRun(model.predictor)


def test_an_output_may_be_shared_as_the_next_runs_input(package_for, tmp_path):
    files = models.sum_and_difference(tmp_path)
    pd = Interface(package_for(files, "a=64", "b=64").library)
    b, a = np.arange(128, dtype=np.float32).reshape(2, 64)
    with create(pd, SetModel=files) as predictor:
        predictor.run(b, a)
        for source, target in zip(predictor.outputs, predictor.inputs, strict=True):
            pd.TensorShareExternalData(
                target, 0, pd.TensorDataFloat(source, None, None), 1, np.int32([64]), 0
            )
        pd.PredictorRun(predictor.pointer)
        np.testing.assert_array_equal([*map(pd.fetch, predictor.outputs)], [2 * b, 2 * a])
        with fails("'b' has not been set"):  # What was shared did not outlast that run.
            pd.PredictorRun(predictor.pointer)


def test_a_model_is_loaded_from_buffers_that_need_not_last(pd, linear_files):
    config = pd.ConfigCreate()
    program, params = (np.frombuffer(Path(path).read_bytes(), np.uint8).copy() for path in linear_files)
    pd.ConfigSetModelBuffer(config, program, program.size, params, params.size)
    program[:], params[:] = 0, 0
    predictor = pd.PredictorCreate(config)
    pd.ConfigPartiallyRelease(config)
    assert pd.ConfigModelFromMemory(config)
    with fails("PartiallyRelease"):
        pd.PredictorCreate(config)
    pd.feed(pd.PredictorGetInputHandle(predictor, "x"), X)
    pd.PredictorRun(predictor)
    np.testing.assert_array_equal(pd.fetch(pd.PredictorGetOutputHandle(predictor, "y")), X @ WEIGHT)


def test_a_clone_outlives_its_original_and_a_handle_its_predictor(pd, config):
    original = pd.PredictorCreate(config)
    pd.feed(stale := pd.PredictorGetInputHandle(original, "x"), X)
    clone = pd.PredictorClone(original)
    pd.PredictorDestroy(original)
    with fails("predictor has been destroyed"):
        pd.feed(stale, X)
    pd.TensorDestroy(stale)
    with fails("'x' has not been set"):
        pd.PredictorRun(clone)
    pd.feed(pd.PredictorGetInputHandle(clone, "x"), X)
    pd.PredictorRun(clone)
    np.testing.assert_array_equal(pd.fetch(pd.PredictorGetOutputHandle(clone, "y")), X @ WEIGHT)


def test_the_config_remembers(pd, config, linear_files):
    pd.ConfigSetModel(config, pd.ConfigGetProgFile(config), pd.ConfigGetParamsFile(config))
    pd.ConfigSetCpuMathLibraryNumThreads(config, -3)
    expected = inference.Config(*linear_files)
    expected.set_cpu_math_library_num_threads(1)
    assert pd.text(pd.ConfigSummary(config)) == expected.summary()
    pd.ConfigSwitchIrOptim(config, 0)
    pd.ConfigEnableMemoryOptim(config, 1)
    pd.ConfigEnableMKLDNN(config)
    pd.ConfigEnableUseGpu(config, 50, 0, 2)
    pd.ConfigDisableGpu(config)
    for name in ("a", "b", "a"):
        pd.ConfigAppendPass(config, name)
    pd.ConfigInsertPass(config, 1, "c")
    pd.ConfigInsertPass(config, 30, "d")
    pd.ConfigDeletePass(config, "a")
    assert (pd.ConfigIrOptim(config), pd.ConfigMemoryOptimEnabled(config)) == (0, 1)
    assert pd.texts(pd.ConfigAllPasses(config)) == ["c", "b", "d"]
    pd.PredictorDestroy(pd.PredictorCreate(config))


def test_empty_paths_leave_the_model_that_was_named(pd, config, tmp_path):
    pd.ConfigSetModelDir(config, "")
    assert pd.ConfigGetProgFile(config)
    pd.ConfigSetModelDir(config, str(tmp_path))
    pd.ConfigSetModel(config, "", "")
    with fails(tmp_path.name, BAD_MODEL):
        pd.PredictorCreate(config)


@pytest.mark.parametrize(
    ("switch", "arguments", "match"),
    [
        ("EnableXpu", (0, 0, 0, None, None, 0, 0), "XPU"),
        ("EnableCustomDevice", ("npu", 0), "custom devices"),
        ("EnableTensorRtEngine", (1 << 30, 1, 3, 0, 0, 0), "TensorRT"),
        ("EnableMkldnnBfloat16", (), "bfloat16"),
        ("EnableOnednnInt8", (), "quantised"),
        ("EnableMkldnnQuantizer", (), "--int8"),
        ("EnableUseGpu", (100, 0, 2), "precision"),
        ("EnableUseGpu", (100, 999, 0), "(?i)gpu"),
    ],
)
def test_a_switch_that_cannot_be_honoured_is_refused(pd, config, switch, arguments, match):
    getattr(pd, f"Config{switch}")(config, *arguments)
    with fails(match, UNSUPPORTED):
        pd.PredictorCreate(config)


def test_a_failed_setter_spoils_the_config(pd, config):
    with fails("program buffer is NULL"):
        pd.ConfigSetModelBuffer(config, None, 5, None, 0)
    assert not pd.ConfigIsValid(config)
    with fails("PD_ConfigSetModelBuffer left the config invalid"):
        pd.PredictorCreate(config)


def test_bad_models_are_refused(pd, config, linear_files, tmp_path):
    program, params = (Path(path).read_bytes() for path in linear_files)
    for first, second in [(b"not a model", params), (program, params[:-9]), (params, program), (b"", b"")]:
        pd.ConfigSetModelBuffer(config, first, len(first), second, len(second))
        with fails("(?i)model|parameter", BAD_MODEL):
            pd.PredictorCreate(config)
    pd.ConfigSetModel(config, str(tmp_path / "absent.pdmodel"), linear_files[1])
    with fails("absent.pdmodel", BAD_MODEL):
        pd.PredictorCreate(config)


def test_unknown_names_list_the_known_ones(pd, model):
    with fails(r"no input named 'y'. Its inputs are \['x'\]"):
        pd.PredictorGetInputHandle(model.predictor, "y")
    with fails(r"name is NULL. The model's outputs are \['y'\]"):
        pd.PredictorGetOutputHandle(model.predictor, None)


def test_an_input_needs_a_shape_and_then_data(pd, model):
    with fails("'x' has not been set. Call Reshape"):
        pd.PredictorRun(model.predictor)
    with fails("'x' has no shape. Call Reshape first"):
        pd.TensorCopyFromCpuFloat(model.x, X)
    pd.feed(model.x, X[:2])
    pd.reshape(model.x, [3, 4])
    with fails(r"has not been set since it was reshaped to \[3, 4\]"):
        pd.PredictorRun(model.predictor)


WRONG_WRITES = {
    "dtype float32, but the call is for int64": lambda pd, x: pd.TensorCopyFromCpuInt64(x, X),
    "dtype float32, but the call is for uint8": lambda pd, x: pd.TensorMutableDataUint8(x, 0),
    "77 is not a PD_DataType": lambda pd, x: pd.TensorCopyFromCpu(x, 77, X),
    "data for input 'x' is NULL": lambda pd, x: pd.TensorCopyFromCpuFloat(x, None),
    "place 1 was given": lambda pd, x: pd.TensorMutableDataFloat(x, 1),
    "a size is negative": lambda pd, x: pd.reshape(x, [-1, 4]),
    "it is too large": lambda pd, x: pd.reshape(x, [2**31 - 1] * 4),
    "at most 32 sizes": lambda pd, x: pd.reshape(x, [1] * 33),
    "shape is NULL": lambda pd, x: pd.TensorReshape(x, 2, None),
    "not aligned": lambda pd, x: pd.TensorShareExternalData(x, 0, X.ctypes.data + 1, 2, np.int32([2, 4]), 0),
    "must start at 0 and never fall": lambda pd, x: pd.set_lod(x, [[0, 3, 2]]),
    "level below it has 1 sequences": lambda pd, x: pd.set_lod(x, [[0, 2], [0, 3]]),
}


@pytest.mark.parametrize("message", WRONG_WRITES)
def test_a_failed_write_fails_the_run_too(pd, model, message):
    """Setters return nothing, so a program that checks only the run must not get results of its old data."""
    pd.feed(model.x, X)
    model.check()
    with pytest.raises(CallError, match=message):
        WRONG_WRITES[message](pd, model.x)
    with fails(f"Setting input 'x' failed.*{message}"):
        pd.PredictorRun(model.predictor)


def test_a_lack_of_memory_is_an_error(pd, model):
    pd.reshape(model.x, [2**30, 2**27])
    with fails("no memory", OUT_OF_MEMORY):
        pd.TensorMutableDataFloat(model.x, 0)


@pytest.mark.parametrize(("shape", "match"), [((12,), "rank 1.*takes rank 2"), ((4, 3), r"\[4, 3\]")])
def test_a_failed_run_empties_the_outputs(pd, model, shape, match):
    pd.feed(model.x, X)
    model.check()
    pd.feed(model.x, X.reshape(shape))
    with fails(match):
        pd.PredictorRun(model.predictor)
    with fails("'y' holds no data"):
        pd.fetch(model.y)


def test_outputs_are_guarded(pd, model):
    pd.feed(model.x, X)
    model.check()
    with fails("'y' has dtype float32, but the call is for int32"):
        pd.TensorCopyToCpuInt32(model.y, np.empty(9, np.int32))
    with fails("is NULL"):
        pd.TensorCopyToCpuFloat(model.y, None)
    with fails("'y' is read-only"):
        pd.feed(model.y, X)
    np.testing.assert_array_equal(pd.fetch(model.y), X @ WEIGHT)
    pd.PredictorClearIntermediateTensor(model.predictor)
    with fails("'y' holds no data"):
        pd.TensorDataFloat(model.y, None, None)


def test_errors_are_logged_unless_switched_off_and_belong_to_a_thread(pd, capfd):
    pd.raw.PD_PredictorRun(None)
    assert capfd.readouterr().err == "PD_PredictorRun: The predictor is NULL.\n"

    def other():
        pd.raw.PD_SetErrorLogging(0)
        pd.raw.PD_TensorGetShape(None)

    (thread := threading.Thread(target=other)).start()
    thread.join()
    assert capfd.readouterr().err == ""
    assert pd.raw.PD_GetLastError() == b"The predictor is NULL."
