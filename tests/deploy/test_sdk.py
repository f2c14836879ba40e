"""What only the library that embeds Python does."""

import sys
import sysconfig

import numpy as np
import pytest

from tests.deploy.interface import DTYPES, UNSUPPORTED, CallError, Interface
from tests.deploy.packages import EXAMPLES, PROGRAMS, WARNINGS, Package, run_bare
from tests.inference import models
from tests.models.published import published
from yuloh._cli import main
from yuloh._deploy.sdk import build
from yuloh._engine.formats.program_writer import Operation, Variable


@pytest.fixture(scope="module")
def pd(sdk):
    return Interface(sdk.library)


def load(pd, files):
    predictor = pd.PredictorCreate(pd.config(files))
    inputs = pd.texts(pd.PredictorGetInputNames(predictor))
    outputs = pd.texts(pd.PredictorGetOutputNames(predictor))
    handles = [pd.PredictorGetInputHandle(predictor, name) for name in inputs]
    return predictor, *handles, *(pd.PredictorGetOutputHandle(predictor, name) for name in outputs)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_passes_and_an_output_never_aliases_an_input(pd, tmp_path, dtype):
    predictor, x, y = load(pd, models.flatten(tmp_path, dtype))
    for data in (np.arange(6).reshape(2, 3).astype(dtype), np.zeros((3, 0), dtype)):
        pd.feed(x, data)
        pd.PredictorRun(predictor)
        pd.feed(x, np.ones_like(data))
        np.testing.assert_array_equal(pd.fetch(y), data.ravel(), strict=True)


def test_ports_keep_the_models_order(pd, tmp_path):
    predictor, b, a, total, difference = load(pd, models.sum_and_difference(tmp_path))
    pd.feed(b, np.float32([5, 7]))
    with pytest.raises(CallError, match="'a' has not been set"):
        pd.PredictorRun(predictor)
    pd.feed(a, np.float32([1, 2]))
    pd.PredictorRun(predictor)
    assert (pd.fetch(total).tolist(), pd.fetch(difference).tolist()) == ([6, 9], [4, 5])


def test_a_channels_last_result_is_read_in_row_major_order(pd, tmp_path):
    predictor, image, maps = load(pd, models.convolution(tmp_path))
    data = np.arange(192, dtype=np.float32).reshape(1, 3, 8, 8)
    pd.feed(image, data)
    pd.PredictorRun(predictor)
    sums = np.lib.stride_tricks.sliding_window_view(data[0].sum(0), (3, 3)).sum((2, 3))
    np.testing.assert_allclose(pd.fetch(maps), [[sums, sums]], rtol=1e-5)


def test_lod_goes_in_and_comes_out(pd, tmp_path):
    predictor, ids, rows, sums = load(pd, models.sequences(tmp_path))
    pd.feed(ids, np.int64([[0], [3], [1]]))
    pd.set_lod(ids, [[0, 2, 3]])
    pd.PredictorRun(predictor)
    assert pd.lod(rows) == [[0, 2, 3]]
    np.testing.assert_array_equal(pd.fetch(sums), [models.WEIGHT[0] + models.WEIGHT[3], models.WEIGHT[1]])
    pd.set_lod(ids, [[0, 5]])
    with pytest.raises(CallError, match="3 rows, but its LoD ends at 5"):
        pd.PredictorRun(predictor)
    pd.set_lod(ids, [])
    with pytest.raises(CallError, match=r"(?i)needs|no LoD|set_lod"):
        pd.PredictorRun(predictor)


def test_a_model_is_found_in_a_folder_whatever_its_name(pd, tmp_path):
    config = pd.ConfigCreate()
    with pytest.raises(CallError, match="names no model"):
        pd.PredictorCreate(config)
    models.linear(folder := tmp_path / "模型 \udcff")
    pd.ConfigSetModelDir(config, str(folder))
    assert pd.texts(pd.PredictorGetInputNames(pd.PredictorCreate(config))) == ["x"]


def test_unsupported_ops_are_named(pd, tmp_path):
    ops = [Operation("no_such_op", {"X": "x"}, {"Out": "y"}, {})]
    with pytest.raises(CallError, match="no_such_op") as caught:
        load(pd, models.save(tmp_path, ops, [Variable("x", (1,))], ["x"], ["y"]))
    assert caught.value.status == UNSUPPORTED


def test_a_profile_is_printed_when_the_predictor_is_destroyed(pd, linear_files, capfd):
    pd.ConfigEnableProfile(config := pd.config(linear_files))
    predictor = pd.PredictorCreate(config)
    pd.feed(pd.PredictorGetInputHandle(predictor, "x"), np.ones((2, 4), np.float32))
    pd.PredictorRun(predictor)
    pd.PredictorDestroy(predictor)
    assert "matmul" in "".join(capfd.readouterr())


def test_a_host_keeps_its_signals_locale_and_environment_and_may_fork(sdk, tmp_path):
    misleading = {"LC_ALL": "C.UTF-8", "PYTHONHOME": "/nowhere", "PYTHONPATH": str(tmp_path)}
    (tmp_path / "numpy.py").write_text("raise SystemExit('PYTHONPATH was read')")
    files = models.linear(tmp_path / "模型")
    assert run_bare(sdk.build_host(tmp_path / "host"), sdk.library, *files, **misleading) == "done\n"


def test_a_host_may_exit_while_another_thread_compiles(sdk, tmp_path):
    files = published("ppocr_v4_cls")
    assert run_bare(sdk.build(PROGRAMS / "impatient.c"), *files, YULOH_CACHE_DIR=str(tmp_path)) == ""


def test_a_python_that_lacks_yuloh_borrows_it(sdk, linear_files):
    program = f"""if True:
        import ctypes, importlib.util
        assert not importlib.util.find_spec("yuloh")
        pd = ctypes.PyDLL({str(sdk.library)!r})  # holds the GIL
        pd.PD_ConfigCreate.restype = pd.PD_PredictorCreate.restype = ctypes.c_void_p
        config = ctypes.c_void_p(pd.PD_ConfigCreate())
        pd.PD_ConfigSetModel(config, *{[path.encode() for path in linear_files]})
        print(pd.PD_PredictorGetInputNum(ctypes.c_void_p(pd.PD_PredictorCreate(config))))
    """
    assert run_bare(sys.executable, "-S", "-c", program) == "1\n"


def test_an_environment_that_is_gone_is_reported(tmp_path, linear_files, monkeypatch):
    link = tmp_path / "libpython.so"
    link.symlink_to(build.find_shared_library())
    monkeypatch.setattr(build, "find_shared_library", lambda: link)
    monkeypatch.setattr(build, "_module_path", lambda: [sysconfig.get_path("stdlib")])
    monkeypatch.setenv("CC", " ".join(["cc", *WARNINGS]))
    assert main(["sdk", "-o", str(tmp_path / "new" / "sdk")]) == 0
    command = Package(tmp_path / "new" / "sdk").build(EXAMPLES / "infer.c"), *linear_files, "2,4"
    assert "cannot load yuloh: No module named 'yuloh'. Run `yuloh sdk`" in run_bare(*command, status=1)
    link.unlink()
    assert f"library cannot be loaded: {link}" in run_bare(*command, status=1)
