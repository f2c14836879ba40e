"""Converted models as files, and what Paddle cannot run on a CPU."""

import numpy as np
import pytest

import yuloh as paddle
from tests.kernels.quantising import Recording
from yuloh import nn
from yuloh._engine import formats
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.runtime import Session
from yuloh.nn import quant
from yuloh.quantization import (
    PTQ,
    QAT,
    BaseQuanter,
    ImperativeQuantAware,
    QuantConfig,
    observers,
    quanter,
    quanters,
)


def network():
    paddle.seed(0)
    return nn.Sequential(nn.Conv2D(8, 16, 1), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 4, 16))


def images():
    return paddle.randn([4, 8, 2, 2])


def after_training(remain_weight=False):
    method, net = PTQ(QuantConfig(observers.AbsmaxObserver(), observers.AbsmaxObserver())), network()
    net.eval()
    model = method.quantize(net)
    model(images())
    return method.convert(model, remain_weight=remain_weight)


def aware(converts=True):
    fake = quanters.FakeQuanterWithAbsMaxObserver(0.5)
    model = (method := QAT(QuantConfig(fake, fake))).quantize(network())
    for _ in range(4):
        model(images())
    model.eval()
    return method.convert(model) if converts else model


MODELS = {
    "ptq": after_training,
    "float_weights": lambda: after_training(True),
    "qat": aware,
    "unconverted": lambda: aware(False),
}


@pytest.mark.parametrize("name", MODELS)
def test_exports_run_and_converted_ones_run_on_integers(name, tmp_path):
    model, x = MODELS[name](), images()
    paddle.jit.save(model, str(tmp_path / "model"), [paddle.static.InputSpec([None, 8, 2, 2])])
    backend = Recording(1, host()._replace(dot=host().dot or "sdot"))
    (got,) = Session(formats.load_model(*formats.locate(tmp_path)), backend=backend).run([x.numpy()])
    assert backend.kernels().count("gemm" if name == "unconverted" else "int8_gemm") == 2
    np.testing.assert_allclose(got, model(x).numpy(), atol=1e-4)


def test_the_older_interface_exports(tmp_path):
    model, x = (method := ImperativeQuantAware()).quantize(network()), images()
    model(x)
    method.save_quantized_model(model, str(tmp_path / "model"), [paddle.static.InputSpec([None, 8, 2, 2])])
    model.eval()
    np.testing.assert_allclose(paddle.jit.load(tmp_path / "model")(x).numpy(), model(x).numpy(), atol=1e-4)


def test_training_passes_through_the_rounding():
    fake = quanters.FakeQuanterWithAbsMaxObserver(0.5, 6)
    model, x = QAT(QuantConfig(fake, fake)).quantize(network()), images()
    optimizer, losses = paddle.optimizer.Adam(0.01, parameters=model.parameters()), []
    step = paddle.jit.to_static(lambda x: (model(x) - 1).square().mean(), full_graph=True)
    for _ in range(20):
        losses.append(step(x))
        losses[-1].backward()
        optimizer.step()
        optimizer.clear_grad()
    assert losses[-1] < losses[0] / 5
    assert model[0].activation_quanter.scales().item() == pytest.approx(x.abs().max().item(), rel=1e-4)


def test_converting_needs_calibration():
    method, net = PTQ(QuantConfig(observers.AbsmaxObserver(), None)), network()
    net.eval()
    with pytest.raises(ValueError, match="Run the model on some inputs"):
        method.convert(method.quantize(net))


def test_a_shared_layer_stays_shared_and_groups_have_their_own_scales():
    layer, x = nn.Linear(8, 8), paddle.randn([2, 8])
    net, method = nn.Sequential(layer, layer), PTQ(QuantConfig(None, observers.GroupWiseWeightObserver(8, 4)))
    net.eval()
    (model := method.quantize(net))(x)
    converted = method.convert(model)
    assert converted[0] is converted[1]
    assert (converted[0].weight.reshape([2, 4, 8]).abs().max(1) == 127).all()
    np.testing.assert_allclose(converted(x).numpy(), net(x).numpy(), atol=0.05)


def test_a_custom_quanter():
    @quanter("Fixed")
    class FixedLayer(BaseQuanter):
        def __init__(self, layer, scale):
            super().__init__()
            self.scale = scale

        def forward(self, input):
            return input

        scales, zero_points = lambda self: self.scale, lambda self: None
        quant_axis, bit_length = lambda self: -1, lambda self: 3

    method = QAT(QuantConfig(globals().pop("Fixed")(3.0), None))
    model = method.convert(method.quantize(nn.Sequential(quant.Stub())))
    assert model(paddle.to_tensor([0.4, 1.7, 9])).tolist() == [0, 2, 3]


@pytest.mark.parametrize(("bits", "arch", "size"), [(8, None, -1), (8, 70, 64), (4, None, 128), (4, 70, -1)])
def test_weight_only_products(bits, arch, size):
    paddle.seed(0)
    weight, bias, algo = paddle.randn([192, 16]), paddle.randn([16]), f"weight_only_int{bits}"
    levels, steps = quant.weight_quantize(weight, algo, arch, size)
    rows = paddle.eye(192)[::3]
    rows.stop_gradient = False
    out = quant.weight_only_linear(rows, levels, bias, steps, f"int{bits}", arch, size)
    assert (out - bias - weight[::3]).abs().max() <= steps.max() * 0.501
    if arch is None:
        restored = quant.weight_dequantize(levels, steps, algo, "float32", size)
        np.testing.assert_allclose(paddle.grad(out, rows)[0][0].numpy(), restored.sum(1).numpy(), atol=1e-5)
    with pytest.raises(ValueError, match="scale must have shape"):
        quant.weight_only_linear(rows, levels, bias, steps[..., :8], f"int{bits}", arch, size)


def test_outliers_do_not_coarsen_the_other_columns():
    weight, x = paddle.eye(3), paddle.to_tensor([[500.0, 1.0, 0.3]])
    levels, steps = quant.weight_quantize(weight, "llm.int8")
    assert quant.llm_int8_linear(x, levels, None, steps).tolist()[0] == pytest.approx([500, 1, 38 / 127])
    assert quant.llm_int8_linear(x, levels, None, steps, 1000).tolist()[0] == pytest.approx([500, 0, 0])
