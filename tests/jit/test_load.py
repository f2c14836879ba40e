"""A loaded model as a layer: running, training and saving it again."""

import json
from contextlib import nullcontext

import numpy as np
import pytest

import yuloh as paddle
from tests.models import text_image
from tests.models.published import published
from tests.support.architectures import assert_outputs, predict
from yuloh import jit, nn
from yuloh.static import InputSpec

X = np.random.RandomState(0).randn(4, 3, 2).astype("float32")


def through_file(net, folder, format="json"):
    jit.save(net, folder / "model", [InputSpec([None, 3, 2], name="in/put")], format=format)
    return jit.load(folder / "model")


def assert_close(got, expected):
    np.testing.assert_allclose(np.array(got), np.array(expected), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("make", [nn.Dropout, lambda: nn.LSTM(2, 8, 2, dropout=0.5)], ids=["dropout", "rnn"])
def test_training_switches_dropout_on(make, format, tmp_path):
    layer = through_file(make(), tmp_path, format)

    def runs():
        return len({paddle.utils.flatten(layer(X))[0].numpy().tobytes() for _ in range(4)})

    paddle.seed(0)
    layer.train()
    assert runs() == 4
    layer.eval()
    with paddle.no_grad():
        assert runs() == 1


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("kind", [nn.BatchNorm, nn.BatchNorm1D])
def test_training_updates_statistics_unless_the_file_fixes_them(kind, format, tmp_path):
    net = kind(3)
    layer = through_file(net, tmp_path, format).train()
    assert [parameter.trainable for parameter in layer.parameters()] == [True, True, False, False]
    for _ in range(3):
        assert_close(layer(X), net(paddle.to_tensor(X)))
    assert_close(layer.param_2, net._mean)
    assert_close(layer.eval()(X), net.eval()(paddle.to_tensor(X)))
    # Paddle exports its newer batch norm layers with use_global_stats if they are in eval mode.
    layer = through_file(nn.BatchNorm1D(3).eval(), tmp_path, format).train()
    assert_close(layer(X), X / np.sqrt(1 + 1e-5))
    assert not layer.param_2.numpy().any()


@pytest.mark.parametrize("format", ["json", "pdmodel"])
def test_gradients_stop_where_they_stopped_before_saving(format, tmp_path):
    class Net(nn.Linear):
        def forward(self, x):
            hidden = x @ self.weight
            stopped = hidden * 2
            stopped.stop_gradient = True
            with paddle.no_grad():
                target = hidden + self.bias
            return (hidden * (paddle.stack([hidden.detach(), hidden]) + stopped + target)).sum()

    net = Net(2, 2)
    net(paddle.to_tensor(X)).backward()
    layer = through_file(net, tmp_path, format).train()
    (weight,) = (parameter for parameter in layer.parameters() if parameter.trainable)
    for _ in range(3):  # replayed, and then captured
        layer.clear_gradients()
        layer(X).backward()
        assert_close(weight.grad, net.weight.grad)


@pytest.mark.parametrize(
    ("flagged", "passes"),
    [
        ("tanh", False),
        ("split_with_num 0.split", False),
        ("0.combine concat", False),
        ("", True),
        ("*", True),
    ],
    ids=["result", "splitting", "joining", "none", "all"],
)
def test_gradients_stop_at_the_flags_that_paddle_writes(flagged, passes, tmp_path):
    """Paddle flags what `no_grad` computes. If that is everything, the model can still be trained."""

    class Net(nn.Linear):
        def forward(self, x):
            left, right = paddle.split(paddle.tanh(x @ self.weight), 2, 2)
            return (paddle.concat([right, left], 2) * self.bias).sum()

    plain = through_file(Net(2, 2, bias_attr=nn.initializer.Constant(2)), tmp_path)
    document = json.loads((tmp_path / "model.json").read_text())
    found = set()
    for op in document["program"]["regions"][0]["blocks"][0]["ops"]:
        if (name := op["#"].removeprefix("1.")) in flagged.split() or (flagged == "*" and name != "p"):
            found.add(name)
            for flag in op["OA"][-1]["AT"]["D"]:
                flag["D"] = True
    assert found >= {*flagged.strip("*").split()}
    (tmp_path / "model.json").write_text(json.dumps(document))
    layer = jit.load(tmp_path / "model")
    plain.train()(X).backward()
    for _ in range(3):  # replayed, and then captured
        layer.train().clear_gradients()
        layer(X).backward()
        for ours, whole in zip(layer.parameters(), plain.parameters(), strict=True):
            if passes or ours.ndim == 1:
                assert_close(ours.grad, whole.grad)
            else:
                assert ours.grad is None and whole.grad.numpy().any()


@pytest.mark.parametrize("format", ["json", "pdmodel"])
@pytest.mark.parametrize("full_graph", [None, False, True])
def test_gradients_pass_through_the_tensor_arrays_of_a_loop(full_graph, format, tmp_path):
    net = nn.RNN(nn.GRUCell(2, 5))
    jit.save(net, tmp_path / "model", [InputSpec([None, None, 2])], format=format)
    layer = jit.load(tmp_path / "model").train()

    def gradients(run, parameters):
        run(x := paddle.to_tensor(X, stop_gradient=False))[0].square().sum().backward()
        found = sorted((item.grad.numpy() for item in [x, *parameters]), key=lambda grad: grad.sum())
        layer.clear_gradients()
        return found

    expected = gradients(net, net.parameters())
    run = layer if full_graph is None else jit.to_static(lambda x: layer(x), full_graph=full_graph)
    with nullcontext() if full_graph is None else pytest.warns(UserWarning, match="tensor array"):
        for _ in range(3):
            for pair in zip(gradients(run, layer.parameters()), expected, strict=True):
                assert_close(*pair)


def looping_cell(folder):
    jit.save(net := nn.RNN(nn.GRUCell(2, 5)), folder / "model", [InputSpec([None, None, 2])])
    return net, jit.load(folder / "model")


def test_in_eval_mode_an_array_is_replayed_only_by_backward(tmp_path, monkeypatch):
    def derivatives(layer):
        out = layer(x := paddle.to_tensor(X, stop_gradient=False))[0]
        (first,) = paddle.grad(out.square().sum(), x, create_graph=True)
        (first.square().sum() + out.sum()).backward()
        return [out, first, x.grad, *sorted((item.grad for item in layer.parameters()), key=paddle.sum)]

    net, layer = looping_cell(tmp_path)
    for _ in range(3):
        for pair in zip(derivatives(layer), derivatives(net), strict=True):
            assert_close(*pair)
    monkeypatch.setattr("yuloh._engine.capture.loaded.replay", None)
    assert_close(layer(X)[0], net(paddle.to_tensor(X))[0])


def test_full_graph_stays_strict_and_static_around_an_array(tmp_path):
    _, layer = looping_cell(tmp_path)

    @jit.to_static(full_graph=True)
    def function(x, uses_layer):
        return (layer(x)[0], paddle.in_dynamic_mode()) if uses_layer else x.numpy()

    with pytest.warns(UserWarning, match="tensor array"):
        assert [function(paddle.to_tensor(X), True)[1] for _ in range(2)] == [False, False]
    assert paddle.in_dynamic_mode()
    with pytest.raises(RuntimeError, match="cannot capture"):
        function(paddle.to_tensor(X), False)


def test_a_converted_program_trains_what_its_source_does():
    """Paddle's converter flags each convolution's bias as passing no gradient."""
    layers = [jit.load(published(name)[0]) for name in ("humanseg_v2_lite", "humanseg_v2_lite_pir")]
    source, converted = (sum(item.trainable for item in layer.parameters()) for layer in layers)
    assert source == converted > 0


def test_a_parameter_that_only_gives_a_size_is_not_trained(tmp_path):
    class Net(nn.Linear):
        def forward(self, x):
            return x * paddle.cast(self.bias > 5, "float32").sum() + x @ self.weight

    layer = through_file(Net(2, 2), tmp_path)
    assert [parameter.trainable for parameter in layer.parameters()] == [False, True]


@pytest.mark.parametrize("with_gradients", [True, False])
def test_results_follow_every_change_of_the_weights(with_gradients, tmp_path):
    layer = through_file(nn.Linear(2, 2), tmp_path)
    optimizer = paddle.optimizer.SGD(0.1, layer.parameters())
    changes = [
        lambda: layer.param_1.set_value(np.eye(2, dtype="float32")),
        lambda: (layer(X).sum().backward(), optimizer.step()),
        lambda: layer.param_0.detach().add_(paddle.ones([2])),
        lambda: setattr(layer, "param_1", paddle.create_parameter([2, 2], "float32")),
    ]
    for change in changes:
        change()
        with paddle.set_grad_enabled(with_gradients):
            for _ in range(3):
                assert_close(layer(X), X @ layer.param_1.numpy() + layer.param_0.numpy())


def test_it_trains_inside_another_layer_whose_weights_had_the_same_names(tmp_path):
    with paddle.utils.unique_name.guard():
        source = nn.Linear(2, 5)
    with paddle.utils.unique_name.guard():
        net = nn.Sequential(through_file(source, tmp_path), nn.Linear(5, 1))
    assert len({parameter.name for parameter in net.parameters()}) == 4
    net, x = jit.to_static(net), paddle.to_tensor(X)
    optimizer, losses = paddle.optimizer.Adam(0.02, parameters=net.parameters()), []
    for _ in range(20):
        (loss := (net(x) - 1).square().mean()).backward()
        optimizer.step()
        optimizer.clear_grad()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2 and (net[0].param_1 != source.weight).any()
    jit.save(net, tmp_path / "whole")
    assert_close(jit.load(tmp_path / "whole")(X), net(x))


def test_saving_again_with_new_sizes_keeps_the_names(tmp_path):
    jit.save(through_file(nn.Linear(2, 2), tmp_path), tmp_path / "again", [InputSpec([1, 3, 2])])
    assert jit.load(tmp_path / "again")._input_spec() == [InputSpec([1, 3, 2], name="in/put")]


def test_files_can_be_named(tmp_path):
    expected = through_file(nn.Linear(2, 2), tmp_path, "pdmodel")(X)
    (tmp_path / "model.pdmodel").rename(tmp_path / "program")
    (tmp_path / "model.pdiparams").rename(tmp_path / "weights")
    assert_close(jit.load(tmp_path, model_filename="program", params_filename="weights")(X), expected)


def test_bad_calls_are_refused(tmp_path):
    layer = through_file(nn.Linear(2, 2), tmp_path)
    for inputs, text in [((), "was given 0"), ((X[0],), "has shape"), ((X.astype("int32"),), "is int32")]:
        with pytest.raises(ValueError, match=text):
            layer(*inputs)
    with pytest.raises(ValueError, match="no model at"):
        jit.load(tmp_path / "other")
    with pytest.raises(ValueError, match="no option colour"):
        jit.load(tmp_path, colour=1)


def test_a_model_with_a_file_for_each_weight():
    layer = jit.load(published("uci_housing")[0].parent)
    bias, weight = (parameter.numpy() for parameter in layer.parameters())
    x = np.ones((2, 13), "float32")
    assert_close(layer(x), x @ weight + bias)
    with paddle.no_grad():
        assert_close(layer(x), x @ weight + bias)


def test_the_ocr_direction_classifier_is_fine_tuned_and_saved_again(tmp_path):
    layer = jit.load(published("ppocr_v4_cls")[0]).train()
    upright = text_image.render((2, 3, 48, 96), 4)
    images = np.concatenate([upright, upright[:, :, ::-1, ::-1]])
    labels = paddle.to_tensor([1, 1, 0, 0])  # the opposite of what it was trained to say
    optimizer, losses = paddle.optimizer.Adam(2e-3, parameters=layer.parameters()), []
    for _ in range(8):
        (loss := nn.functional.nll_loss((layer(images) + 1e-9).log(), labels)).backward()
        optimizer.step()
        optimizer.clear_grad()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 4, losses
    jit.save(layer, tmp_path / "tuned")
    with paddle.no_grad():
        np.testing.assert_allclose(jit.load(tmp_path / "tuned")(images), layer.eval()(images), atol=1e-4)


def test_a_model_that_needs_a_lod_is_saved_again_with_it(tmp_path):
    source = published("rumor_lstm")[0]
    jit.save(jit.load(source), tmp_path / "again", format="pdmodel")
    results = []
    for folder in (source.parent, tmp_path):
        predictor = paddle.inference.create_predictor(paddle.inference.Config(str(folder)))
        predictor.get_input_handle(predictor.get_input_names()[0]).set_lod([[0, 2, 5]])
        results.append(predict(predictor, [np.arange(5, dtype=np.int64).reshape(5, 1)]))
    assert_outputs(*results)
