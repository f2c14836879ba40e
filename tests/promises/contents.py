"""How the stored files' contents are described, and the input and training that go with them."""

import numpy as np

import yuloh

X = (np.arange(32, dtype="float32").reshape(2, 1, 4, 4) - 12) / 8


def described(item):
    """Return plain values, which JSON keeps as they are."""
    if isinstance(item, yuloh.Tensor | np.ndarray):
        is_tensor, dtype = isinstance(item, yuloh.Tensor), str(item.dtype).removeprefix("paddle.")
        values = np.ravel(item.tolist())
        values = [*values.real, *values.imag] if "complex" in dtype else values
        kind = f"{'tensor' if is_tensor else 'array'} {dtype} {list(item.shape)}"
        return [kind, [*map(float, values)]]
    if isinstance(item, dict):
        return {repr(key): described(value) for key, value in item.items()}
    return [type(item).__name__, *map(described, item)] if isinstance(item, list | tuple) else item


def trainer():
    with yuloh.utils.unique_name.guard():
        net = yuloh.nn.Linear(4, 2)
        schedule = yuloh.optimizer.lr.StepDecay(0.1, 2, 0.5)
        model = yuloh.Model(net)
        model.prepare(yuloh.optimizer.AdamW(schedule, parameters=net.parameters()), yuloh.nn.MSELoss())
    return model, schedule


def averaging():
    """Build a static program that trains and keeps moving averages. Return those."""
    x = yuloh.static.data("x", X.shape)
    loss = (yuloh.static.nn.batch_norm(x) - 1).square().mean()
    yuloh.optimizer.Momentum(0.1).minimize(loss)
    average = yuloh.static.ExponentialMovingAverage(0.5)
    average.update()
    return average


def step(model, schedule):
    model.train_batch([X], [X[..., :2]])
    schedule.step()
