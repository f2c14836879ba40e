"""Models that `static.save_inference_model` wrote, run in real Paddle."""

import pickle

import pytest
from numpy.testing import assert_allclose

from tests.conformance.environments import run_in
from tests.static.conftest import executor  # noqa: F401
from tests.static.exports import MODELS, build
from yuloh import static

RUN = """
import pickle, sys, zlib
import numpy, paddle

paddle.enable_static()
prefix, executor = sys.argv[1], paddle.static.Executor()
program, names, targets = paddle.static.load_inference_model(prefix, executor)
with open(prefix + ".feeds", "rb") as stream:
    feeds = [{names[0]: numpy.float32(data)} for data in pickle.load(stream)]
results = [executor.run(program, feed, targets)[0].tolist() for feed in feeds]
with open(prefix + ".results", "wb") as stream:
    pickle.dump(results, stream)
"""


@pytest.mark.parametrize(("release", "format"), [("paddle3", "json"), ("paddle2", "pdmodel")])
@pytest.mark.parametrize("name", MODELS)
def test_paddle_runs_a_saved_program(executor, tmp_path, name, release, format):  # noqa: F811
    x, out, feeds, expected = build(executor, name)
    static.save_inference_model(str(tmp_path / "model"), [x], [out], executor, format=format)
    # The two environments have different releases of NumPy, whose pickles differ.
    plain = [feed["x"].tolist() for feed in feeds]
    (tmp_path / "model.feeds").write_bytes(pickle.dumps(plain))
    run_in(release, "-c", RUN, tmp_path / "model")
    for found, wanted in zip(pickle.loads((tmp_path / "model.results").read_bytes()), expected, strict=True):
        assert_allclose(found, wanted, atol=1e-5)
