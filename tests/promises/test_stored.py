"""What a release stored opens, whole, in every later one.

Each folder in `stored` was written by the commit that names it. Its `expected.json` has what was given to
that commit to save, and what it computed. Nothing there may be changed or written again.
"""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import yuloh
from tests.promises.contents import X, averaging, described, step, trainer
from tests.static.conftest import executor  # noqa: F401
from yuloh import inference, static
from yuloh._engine.formats.shape_ranges import read_ranges

STORED = Path(__file__).with_name("stored")
DIGESTS = {"897254f": "97cf0d2f6fb418ee", "51461a8": "e95323a07aa0f425", "59bb8ce": "56450c1d1ad454da"}
EXPECTED = {commit: json.loads((STORED / commit / "expected.json").read_bytes()) for commit in DIGESTS}


def every(kind):
    cases = [(commit, *case) for commit, found in EXPECTED.items() for case in found[kind].items()]
    ids = [f"{commit}/{name}" for commit, name, _ in cases]
    return pytest.mark.parametrize(("commit", "name", "expected"), cases, ids=ids)


@pytest.fixture
def copy_of(tmp_path):
    """A load finishes an interrupted save, and so changes its folder."""
    return lambda commit: shutil.copytree(STORED / commit, tmp_path / commit)


def digest(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    contents = repr([(name, files[name].read_bytes()) for name in sorted(files)])
    return hashlib.sha256(contents.encode()).hexdigest()[:16]


def test_the_files_are_as_they_were_written():
    assert {folder.name: digest(folder) for folder in STORED.iterdir()} == DIGESTS


@every("checkpoints")
def test_checkpoints(commit, name, expected):
    assert described(yuloh.load(STORED / commit / name)) == expected


@every("models")
def test_models(copy_of, commit, name, expected):
    layer = yuloh.jit.load(copy_of(commit) / name)
    np.testing.assert_allclose(layer(yuloh.to_tensor(X)).numpy(), expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("name", ["json/net.json", "pdmodel/net.pdmodel"])
def test_a_predictor_takes_both_formats(name):
    program = STORED / "897254f" / name
    config = inference.Config(str(program), str(program.with_suffix(".pdiparams")))
    [result] = inference.create_predictor(config).run([yuloh.to_tensor(X)])
    np.testing.assert_allclose(result.numpy(), EXPECTED["897254f"]["models"]["json/net"], rtol=1e-5)


def test_an_export_gives_its_weights_their_keys():
    assert described(yuloh.load(STORED / "897254f/pdmodel/net")) == EXPECTED["897254f"]["weights"]


def test_a_static_programs_state():
    state = static.load_program_state(str(STORED / "897254f/static/program"))
    assert described(state) == EXPECTED["897254f"]["static"]


@pytest.mark.parametrize(
    ("commit", "name"), [("897254f", "trainer"), ("51461a8", "interrupted-training/trainer")]
)
def test_training_resumes_with_the_step_that_came_next(copy_of, commit, name):
    model, schedule = trainer()
    model.load(str(copy_of(commit) / name))
    step(model, schedule)
    found, expected = described(model.network.state_dict()), EXPECTED[commit]["trainer"]
    assert found == {key: [kind, pytest.approx(values, abs=1e-5)] for key, (kind, values) in expected.items()}


def test_moving_averages_resume_with_the_step_that_came_next(executor):  # noqa: F811
    average, program = averaging(), static.default_main_program()
    executor.run(static.default_startup_program())
    static.load(program, str(STORED / "59bb8ce/averaged"))
    for expected in EXPECTED["59bb8ce"]["averages"]:
        with average.apply(executor):
            state = program.state_dict()
            assert {name: state[name].item() for name in expected} == pytest.approx(expected, abs=1e-5)
        executor.run(feed={"x": X})


def test_a_random_state_repeats_its_numbers():
    yuloh.set_rng_state(yuloh.load(STORED / "51461a8/random.pdstates"))
    assert yuloh.rand([4]).tolist() == EXPECTED["51461a8"]["random"]


def test_a_distributed_checkpoint():
    yuloh.distributed.load_state_dict(found := {}, STORED / "51461a8/distributed")
    assert described(found) == EXPECTED["51461a8"]["distributed"]


def test_shape_ranges():
    ranges = read_ranges(STORED / "897254f/shapes.pbtxt")
    assert ranges == {"x": ((1, 1, 4, 4), (5, 1, 4, 4), (2, 1, 4, 4))}


def test_a_profilers_trace():
    [root] = yuloh.profiler.load_profiler_result(STORED / "897254f/trace.json").get_data().values()
    [mine] = root.children_node[0].children_node
    assert (mine.name, mine.end_ns - mine.start_ns, mine.children_node[0].name) == ("mine", 269831, "add")


CUSTOM = """
import sys, numpy, yuloh

@yuloh.extension.custom_op()
def soft_clip(x, limit=1.0):
    return limit * numpy.tanh(x / limit)

print(float(yuloh.jit.load(sys.argv[1])(yuloh.full([1, 1, 4, 4], 0.25)).mean()))
"""


def test_a_model_with_a_custom_op():
    # In a process of its own, as a declaration lasts.
    command = [sys.executable, "-c", CUSTOM, STORED / "51461a8/custom/net"]
    assert float(subprocess.check_output(command)) == pytest.approx(0.5 * np.tanh(1))
