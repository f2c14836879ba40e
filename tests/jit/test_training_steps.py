"""Whole training steps under `to_static` follow eager mode."""

import pytest

import yuloh as paddle
from tests.jit.twins import agree, tensor, twins
from yuloh import nn, optimizer
from yuloh.distributed.fleet.utils import recompute
from yuloh.optimizer import lr


def network():
    return nn.Sequential(nn.Linear(3, 4, bias_attr=False), nn.BatchNorm1D(4), nn.Tanh(), nn.Dropout(0.3))


def training(finish, make=lambda params: optimizer.Momentum(0.1, parameters=params)):
    """Return a program whose step ends with `finish(net, optimizer, loss)`."""

    def program(static):
        net = network()
        own = make(net.parameters())

        @static
        def step(x):
            loss = (net(x) - 1).square().mean()
            loss.backward()
            return loss, finish(net, own, loss)

        for _ in range(4):
            yield step(tensor(5, 3)), list(net.state_dict().values()), own.get_lr()

    return program


def plain(net, own, loss):
    own.step()
    own.clear_grad()


@pytest.mark.parametrize(
    "name",
    [
        "SGD",
        "Momentum",
        "Adam",
        "AdamW",
        "Adamax",
        "Adagrad",
        "Adadelta",
        "RMSProp",
        "Lamb",
        "NAdam",
        "RAdam",
        "ASGD",
        "Rprop",
    ],
)
def test_optimizers(name):
    agree(training(plain, lambda params: getattr(optimizer, name)(0.01, parameters=params)), captures=1)


@pytest.mark.parametrize("clip", [nn.ClipGradByValue, nn.ClipGradByNorm, nn.ClipGradByGlobalNorm])
def test_an_optimizers_clipping(clip):
    agree(training(plain, lambda params: optimizer.SGD(0.5, params, grad_clip=clip(0.05))), captures=1)


def minimize(net, own, loss):
    own.minimize(loss)
    net.clear_gradients()


def clip_norm(net, own, loss):
    norm = nn.utils.clip_grad_norm_(net.parameters(), 0.05)
    own.step()
    own.clear_grad(set_to_zero=False)
    return norm


def clip_value(net, own, loss):
    nn.utils.clip_grad_value_(net.parameters(), 0.05)
    own.step()
    net.zero_grad()


def edit_gradients(net, own, loss):
    net[0].weight.grad = net[0].weight.grad * 2
    net[1].bias.grad.scale_(0.5)
    norm = net[0].weight.grad.norm()
    plain(net, own, loss)
    return norm


def by_hand(net, own, loss):
    with paddle.no_grad():
        for param in (net[0].weight, net[1].weight):
            param.subtract_(0.1 * param.grad)
            param.clear_gradient()


def set_lr(net, own, loss):
    plain(net, own, loss)
    own.set_lr(0.02)


def freeze_after(net, own, loss):
    plain(net, own, loss)
    net[0].weight.stop_gradient = True


def accumulate(net, own, loss):
    return net[0].weight.grad.clone()


@pytest.mark.parametrize(
    "finish", [minimize, clip_norm, clip_value, edit_gradients, by_hand, set_lr, accumulate]
)
def test_ways_to_end_a_step(finish):
    agree(training(finish), captures=1)


def test_freezing_after_the_step():
    agree(training(freeze_after), captures=2)


class Halving(lr.LRScheduler):
    def step(self, epoch=None):
        self.last_epoch += 1
        self.last_lr = self.base_lr / 2**self.last_epoch


@pytest.mark.parametrize(
    "make",
    [
        lambda: lr.LinearWarmup(lr.StepDecay(0.1, 1), 2, 0.01, 0.1),
        lambda: lr.CosineAnnealingWarmRestarts(0.1, 3),
        lambda: lr.ReduceOnPlateau(0.1, patience=0, threshold=0.5),
        lambda: Halving(0.1),
    ],
)
def test_schedulers(make):
    def finish(net, own, loss):
        plain(net, own, loss)
        schedule = own._learning_rate
        schedule.step(*[loss] * isinstance(schedule, lr.ReduceOnPlateau))

    agree(training(finish, lambda params: optimizer.SGD(make(), params)), captures=1)


@pytest.mark.parametrize(
    ("read", "reason"),
    [
        (lambda s: s(), "learning rate"),
        (lambda s: s.last_lr, "last_lr"),
        (lambda s: s.get_lr(), "last_epoch"),
    ],
)
def test_reading_a_scheduler_that_is_stepped(read, reason):
    def finish(net, own, loss):
        own._learning_rate.step()
        return read(own._learning_rate)

    agree(training(finish, lambda params: optimizer.SGD(lr.StepDecay(0.1, 1), params)), warns=reason)


@twins(captures=2)
def test_accumulation_with_a_rate_set_outside(static):
    net = network()
    own = optimizer.SGD(0.1, net.parameters())

    @static
    def step(x, is_last):
        net(x).sum().backward()
        if is_last:
            own.step()
            own.clear_grad()

    for number in range(6):
        own.set_lr(0.01 * number)
        yield step(tensor(5, 3), number % 2 == 1), net[0].weight


@twins()
def test_two_players_that_freeze_each_other(static):
    maker, judge = nn.Linear(3, 3), nn.Linear(3, 1)
    first, second = (optimizer.SGD(0.1, net.parameters()) for net in (maker, judge))

    @static
    def step(x):
        judge.requires_grad_(True)
        judge(maker(x).detach()).square().mean().backward()
        second.step()
        second.clear_grad()
        judge.requires_grad_(False)
        judge(maker(x)).mean().backward()
        first.step()
        first.clear_grad()

    for _ in range(4):
        yield step(tensor(2, 3)), maker.weight, judge.weight, judge.weight.stop_gradient


@twins(captures=2)
def test_modes_set_inside(static):
    net = network()

    @static
    def evaluate(x):
        net.eval()
        return net(x)

    for number in range(4):
        if number % 2:
            net.train()
        yield evaluate(tensor(5, 3)), net[3].training


@pytest.mark.parametrize("enable", [False, True])
def test_auto_cast_and_a_scaler(enable, monkeypatch):
    monkeypatch.setenv("YULOH_CPU_AMP", "1")

    def program(static):
        net, scaler = nn.Linear(3, 2), paddle.amp.GradScaler(enable, 8.0, incr_every_n_steps=1)
        own = optimizer.SGD(0.5, net.parameters())

        @static
        def step(x):
            with paddle.amp.auto_cast(dtype="bfloat16"):
                out = net(x)
            scaler.scale(out.astype("float32").sum()).backward()
            scaler.step(own)
            scaler.update()
            own.clear_grad()
            return str(out.dtype)

        for _ in range(3):
            yield step(paddle.ones([2, 3])), net.weight, scaler.state_dict()

    agree(program, **{"warns": "GradScaler"} if enable else {"captures": 1})


class Reversed(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * 2

    @staticmethod
    def backward(context, grad):
        return -grad * context.saved_tensor()[0]


@pytest.mark.parametrize("is_inside", [False, True])
def test_penalties_custom_gradients_hooks_and_recompute(is_inside):
    def program(static):
        net = nn.Sequential(nn.Linear(3, 3), nn.Tanh())
        net[0].bias.register_hook(lambda grad: grad * 3)

        @static
        def step(x):
            x.stop_gradient = False
            (slope,) = paddle.grad(net(x).sum(), x, create_graph=True)
            hidden = Reversed.apply(recompute(net, x))
            hidden.register_hook(lambda grad: grad + 1)
            loss = hidden.sum() + slope.square().sum()
            if is_inside:
                loss.backward()
            return loss

        for _ in range(2):
            loss = step(x := tensor(2, 3))
            if not is_inside:
                loss.backward()
            yield loss, x.grad, [param.grad for param in net.parameters()]

    agree(program, captures=1)


@twins(captures=1)
def test_backward_through_an_output_that_the_step_left_alone(static):
    weight = tensor(3, grad=True)

    @static
    def step(x):
        loss = (x * weight).square().sum()
        loss.backward()
        return loss, weight.exp().sum()

    loss, other = step(tensor(3))
    other.backward()
    yield weight.grad
    with pytest.raises(RuntimeError, match="freed"):
        loss.backward()


@twins()
def test_a_gradient_between_arguments(static):
    function = static(lambda x, y: paddle.grad((x * y).sum(), x, retain_graph=True))
    x = tensor(3, grad=True)
    yield function(x, tensor(3, grad=True)), function(x, x * 2)


@twins(warns="elements")
def test_a_metric_that_is_updated_inside(static):
    metric = paddle.metric.Accuracy()
    function = static(lambda x, y: metric.update(metric.compute(x, y)))
    for _ in range(3):
        yield function(tensor(4, 2), paddle.to_tensor([0, 1, 1, 0])), metric.accumulate()


@twins(captures=1)
def test_a_metric_that_is_updated_outside(static):
    metric = paddle.metric.Accuracy()
    function = static(lambda x, y: metric.compute(x, y))
    for _ in range(3):
        yield metric.update(function(tensor(4, 2), paddle.to_tensor([0, 1, 1, 0])))


@twins(warns="elements")
def test_lbfgs(static):
    weight = paddle.create_parameter([3], "float32")
    own = optimizer.LBFGS(parameters=[weight], max_iter=2)

    @static
    def step(x):
        def closure():
            own.clear_grad()
            loss = (weight - x).square().sum()
            loss.backward()
            return loss

        return own.step(closure)

    for _ in range(2):
        yield step(tensor(3)), weight


@twins(warns="may not exist")
def test_reading_a_gradient_that_came_through_an_argument(static):
    weight = tensor(2, grad=True)

    @static
    def step(hidden):
        hidden.sum().backward()
        return weight.grad * 1

    yield step(weight * 2), step(weight * 3)
