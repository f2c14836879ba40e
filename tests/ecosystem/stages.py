"""What one framework does with one model. Each stage returns what the other framework's is compared with."""

import contextlib
import random
import time

import numpy as np
import paddle

from tests.ecosystem import weights
from tests.ecosystem.models import arrays


def prepare(model, description):
    """Build the network, with the weights that Paddle's run described."""
    random.seed(0), np.random.seed(0), paddle.seed(0)
    is_first = description is None
    with weights.short_draws() if is_first and model.short_draws else contextlib.nullcontext():
        net = model.build()
    net.eval()
    description = description or weights.describe(net)
    weights.fill(net, description)
    return net, description


def first_run(model, description):
    """Return the network, and its description and outputs."""
    calibrates = description is None and model.calibrated
    net, description = prepare(model, description)
    with paddle.no_grad(), weights.calibrating(net, description) if calibrates else contextlib.nullcontext():
        outputs = arrays(model.forward(net))
    assert outputs, "the model gave no tensor"
    return net, {"description": description, "outputs": outputs}


def fastest(function, seconds=1.0):
    """Return the shortest time of at least three calls."""
    times = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def forward(model, description=None):
    return first_run(model, description)[1]


def train(model, description=None, timed=False):
    net, found = first_run(model, description)
    with paddle.no_grad():
        found["deployed"] = arrays(model.deployed(net))
        if timed:
            found["forward time"] = fastest(lambda: arrays(model.forward(net)))
    net.train()
    optimizer, before = model.optimizer(net), weights.sample(net, model.trained_only)

    def step():
        loss = model.loss(net)
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        return float(loss)

    found["losses"] = [np.array([step() for _ in range(3)])]
    found["weights"] = [weights.sample(net)]
    found["update"] = weights.sample(net, model.trained_only) - before
    if timed:
        found["step time"] = fastest(step)
    return found


def export(model, description, prefix):
    model.export(prepare(model, description)[0], prefix)
    return {}


def predict(model, prefix, plain=False, timed=False):
    config = paddle.inference.Config(f"{prefix}.json", f"{prefix}.pdiparams")
    config.disable_glog_info()
    if plain:
        config.disable_mkldnn()
        config.switch_ir_optim(False)
    predictor, feeds = paddle.inference.create_predictor(config), model.feeds()
    if not isinstance(feeds, dict):
        feeds = dict(zip(predictor.get_input_names(), feeds, strict=True))

    def run():
        for name in predictor.get_input_names():
            predictor.get_input_handle(name).copy_from_cpu(feeds[name])
        predictor.run()
        return [predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()]

    return {"deployed": run(), "time": fastest(run) if timed else None}
