"""Static training programs, written once for yuloh and for real Paddle. Each takes the `paddle` module."""

import zlib

import numpy as np

STEPS = 16


def random_for(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def batch(step, *shape):
    """Three batches of two sizes repeat, so that there is something to learn."""
    random, size = random_for(step % 3), 16 if step % 3 else 12
    return {"x": random.normal(size=(size, *shape)).astype("float32"), "y": random.integers(0, 4, (size, 1))}


def inputs(paddle, *shape):
    return paddle.static.data("x", [None, *shape]), paddle.static.data("y", [None, 1], "int64")


def start(paddle):
    """Run the startup program, and then give the weights values that depend on their names alone."""
    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(paddle.static.default_startup_program())
    for parameter in paddle.static.default_main_program().global_block().all_parameters():
        if len(shape := list(parameter.shape)) > 1:
            values = random_for(parameter.name).normal(0, 1.5 * np.prod(shape) ** -0.35, shape)
            tensor = paddle.static.global_scope().find_var(parameter.name).get_tensor()
            tensor.set(values.astype("float32"), paddle.CPUPlace())
    return executor


def train(executor, loss, *shape, schedule=None):
    losses = []
    for step in range(STEPS):
        losses += executor.run(feed=batch(step, *shape), fetch_list=[loss])
        if schedule is not None:
            schedule.step()
    return np.array(losses)


def mlp(paddle):
    x, y = inputs(paddle, 3, 64)
    hidden = paddle.static.nn.fc(x, 96, activation="relu")
    loss = paddle.nn.functional.cross_entropy(paddle.nn.Linear(96, 4)(hidden), y)
    schedule = paddle.optimizer.lr.StepDecay(0.002, 4, 0.5)
    clip = paddle.nn.ClipGradByGlobalNorm(0.5)
    paddle.optimizer.Adam(schedule, weight_decay=0.01, grad_clip=clip).minimize(loss)
    return {"losses": train(start(paddle), loss, 3, 64, schedule=schedule)}


def convolutions(paddle):
    nn = paddle.static.nn
    x, y = inputs(paddle, 3, 8, 8)
    hidden = nn.batch_norm(nn.conv2d(x, 8, 3, padding=1, bias_attr=False), act="relu")
    hidden = paddle.nn.BatchNorm2D(6)(nn.conv2d(hidden, 6, 3, stride=2, act="tanh"))
    scores = nn.fc(hidden, 4)
    loss = paddle.nn.functional.cross_entropy(scores, y)
    accuracy = paddle.static.accuracy(scores, y)
    test = paddle.static.default_main_program().clone(for_test=True)
    paddle.optimizer.Momentum(0.02, weight_decay=paddle.regularizer.L1Decay(0.001)).minimize(loss)
    executor = start(paddle)
    losses = train(executor, loss, 3, 8, 8)
    tested = [executor.run(test, batch(step, 3, 8, 8), [loss.name, accuracy]) for step in (0, 1, 0)]
    return {"losses": losses, "tested": np.array(tested)}


def control_flow(paddle):
    x, y = inputs(paddle, 8)
    cell, head = paddle.nn.Linear(8, 8), paddle.nn.Linear(8, 4)
    first = cell(x)
    chosen = paddle.static.nn.cond(x.mean() > 0.02, lambda: paddle.tanh(first), lambda: first * 0.5)
    rounds, zero = paddle.shape(x)[0].astype("int64") // 4 - 1, paddle.zeros([], "int64")
    _, state = paddle.static.nn.while_loop(
        lambda i, state: i < rounds, lambda i, state: [i + 1, paddle.tanh(cell(state))], [zero, chosen]
    )
    loss = paddle.nn.functional.cross_entropy(head(state), y)
    paddle.optimizer.Adam(0.03).minimize(loss)
    return {"losses": train(start(paddle), loss, 8)}


def layers(paddle):
    """Each layer function once."""
    nn = paddle.static.nn
    x, y = inputs(paddle, 2, 4, 4)
    x.stop_gradient = False  # or Paddle crashes in the gradient of prelu
    image = nn.prelu(nn.conv2d_transpose(x, 4, output_size=[7, 7], stride=2, padding=1), "channel")
    image = nn.group_norm(image, 2, param_attr="scale", bias_attr="shift", act="leaky_relu")
    image = nn.instance_norm(image, param_attr="gain", bias_attr="offset")
    volume = nn.conv3d_transpose(nn.conv3d(image.unsqueeze(2), 2, [1, 3, 3]), 2, filter_size=2)
    left = nn.fc([nn.layer_norm(volume, act="hard_sigmoid"), nn.prelu(x, "element")], 5)
    right = nn.embedding(y, [4, 3], padding_idx=0).reshape([-1, 3])
    loss = paddle.nn.functional.cross_entropy(nn.bilinear_tensor_product(left, right, 4), y)
    paddle.optimizer.SGD(0.1).minimize(loss)
    return {"losses": train(start(paddle), loss, 2, 4, 4)}


# Paddle 3.3.1 runs most layer functions, and clones for testing, only under FLAGS_enable_pir_api=0.
PROGRAMS = {"mlp": mlp, "control_flow": control_flow}
OLD_PROGRAMS = {"convolutions": convolutions, "layers": layers}


def run(paddle, build):
    static = paddle.static
    paddle.enable_static()
    try:
        with (
            static.program_guard(static.Program(), static.Program()),
            static.scope_guard(static.Scope()),
            paddle.utils.unique_name.guard(),
        ):
            return build(paddle)
    finally:
        paddle.disable_static()
