"""Programs and their state, to and from files."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yuloh as paddle
from tests.static.exports import MODELS, build
from yuloh import inference, static

FEED = {"x": np.linspace(-1, 1, 12, dtype="float32").reshape(4, 3)}


def trained(executor):
    x = static.data("x", [None, 3])
    out = static.nn.fc(static.nn.batch_norm(static.nn.fc(x, 4), "relu"), 2)
    loss = out.square().mean()
    paddle.optimizer.Adam(0.05).minimize(loss)
    executor.run(static.default_startup_program())
    for _ in range(3):
        executor.run(feed=FEED)
    return x, out, loss


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_loads_and_saves_again(executor, tmp_path, name, format):
    x, out, feeds, expected = build(executor, name)
    static.save_inference_model(str(tmp_path / "new" / "first"), [x], [out], executor, format=format)
    program, names, targets = static.load_inference_model(str(tmp_path / "new" / "first"), executor)
    variables = [program.global_block().var(name) for name in names]
    static.save_inference_model(str(tmp_path / "second"), variables, targets, executor, program=program)
    predictor = inference.create_predictor(inference.Config(str(tmp_path / "second")))
    for feed, wanted in zip(feeds, expected, strict=True):
        assert_allclose(executor.run(program, feed, targets)[0], wanted, atol=1e-5)
        predictor.get_input_handle("x").copy_from_cpu(feed["x"])
        predictor.run()
        found = predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()
        assert_allclose(found, wanted, atol=1e-5)


def test_a_loaded_model_sees_new_weights_and_fine_tunes(executor, tmp_path):
    x, out, _ = trained(executor)
    static.save_inference_model(str(tmp_path / "model"), x, out, executor)
    with static.scope_guard(static.Scope()):
        program, _, (target,) = static.load_inference_model(str(tmp_path / "model"), executor)
        (before,) = executor.run(program, FEED, [target])
        bias = static.global_scope().find_var("fc_1.b_0").get_tensor()
        bias.set(np.array(bias) + 1)
        assert_allclose(executor.run(program, FEED, [target])[0], before + 1, atol=1e-5)
        with static.program_guard(program):
            loss = target.square().mean()
            paddle.optimizer.SGD(0.05).minimize(loss)
        losses = [executor.run(program, FEED, [loss])[0] for _ in range(5)]
        assert losses[-1] < 0.7 * losses[0]


def test_serializing(executor, tmp_path):
    x, out, _ = trained(executor)
    normalized = static.normalize_program(static.default_main_program(), [x], [out])
    (expected,) = executor.run(normalized, FEED, [out])
    static.save_to_file(str(tmp_path / "program"), static.serialize_program([x], [out]))
    params = static.serialize_persistables([x], [out], executor)
    executor.run(feed=FEED)
    static.deserialize_persistables(normalized, params, executor)
    assert_array_equal(executor.run(normalized, FEED, [out])[0], expected)
    program = static.deserialize_program(static.load_from_file(str(tmp_path / "program")))
    with pytest.raises(RuntimeError, match="deserialize_persistables"):
        executor.run(program, FEED, program.fetch_targets)
    static.deserialize_persistables(program, params, executor)
    assert_allclose(executor.run(program, FEED, program.fetch_targets)[0], expected, atol=1e-6)


def test_saving_needs_every_input(executor, tmp_path):
    x, y = static.data("x", [1]), static.data("y", [1])
    with pytest.raises(ValueError, match="need the input 'y'"):
        static.save_inference_model(str(tmp_path / "model"), [x], [x + y], executor)
    assert not list(tmp_path.iterdir())


def test_a_checkpoint_resumes_on_the_same_curve(executor, tmp_path):
    *_, loss = trained(executor)
    program, prefix = static.default_main_program(), str(tmp_path / "step3")
    static.save(program, prefix)
    expected = [executor.run(feed=FEED, fetch_list=[loss]) for _ in range(3)]
    state = static.load_program_state(prefix)
    assert "fc_0.w_0_moment1_0" in state and Path(f"{prefix}.pdopt").exists()
    for restore in (lambda: static.load(program, prefix), lambda: static.set_program_state(program, state)):
        with static.scope_guard(static.Scope()):
            restore()
            assert [executor.run(feed=FEED, fetch_list=[loss]) for _ in range(3)] == expected


def test_a_state_that_does_not_fit_changes_nothing(executor, tmp_path):
    trained(executor)
    program = static.default_main_program()
    before = program.state_dict()
    with pytest.raises(ValueError, match=r"fc_1\.w_0 is"):
        program.set_state_dict({"fc_0.w_0": before["fc_0.w_0"] + 1, "fc_1.w_0": np.zeros(3, "float32")})
    assert_array_equal(program.state_dict()["fc_0.w_0"], before["fc_0.w_0"])
    paddle.save(program.state_dict("param"), str(tmp_path / "state.pdparams"))
    executor.run(feed=FEED)
    program.set_state_dict(paddle.load(str(tmp_path / "state.pdparams")))
    assert_array_equal(program.state_dict()["fc_0.w_0"], before["fc_0.w_0"])


def test_a_scopes_tensor_is_saved(executor, tmp_path):
    stored = static.Scope().var("weight").get_tensor()
    stored.set(np.arange(3.0), paddle.CPUPlace())
    paddle.save(stored, tmp_path / "weight")
    assert np.array(paddle.load(tmp_path / "weight")).tolist() == [0, 1, 2]
    paddle.disable_static()
    assert paddle.load(tmp_path / "weight").tolist() == [0, 1, 2]
