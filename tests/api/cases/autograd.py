"""Backward, its switches and hooks, and custom gradients."""

from tests.api.catalog import outcome


def leaf(paddle, data):
    return paddle.to_tensor(data, stop_gradient=False)


def case_accumulation(paddle, make):
    x, seen = leaf(paddle, make([3])), []
    y = x * x
    for step in (
        lambda: y.backward(retain_graph=True),
        lambda: y.backward(paddle.to_tensor(make([3]))),
        x.clear_grad,
        x.backward,
        lambda: setattr(x, "grad", paddle.full([3], 5.0)),
        lambda: (x * 2).backward(),
        lambda: x.clear_gradient(False),
    ):
        step()
        seen.append(x.gradient())
    return seen, y.grad, y.is_leaf, x.is_leaf, outcome((x * 2).backward, paddle.ones([2]))


def case_stopping(paddle, make):
    x = leaf(paddle, make([2]))
    stopped, detached = x * 2, x * 3
    early = stopped * 5
    stopped.stop_gradient = True
    detached.detach_()
    (early + stopped * x + detached * x + x.detach() * x).backward()
    return x.grad, detached.is_leaf, x.requires_grad, x.requires_grad_(False)


def case_modes(paddle, make):
    x, seen = leaf(paddle, 1.0), []

    def look():
        seen.append((paddle.is_grad_enabled(), (x * x).stop_gradient))

    with paddle.no_grad():
        look()
        with paddle.enable_grad():
            look()
        paddle.enable_grad()(look)()
    paddle.no_grad()(look)()
    with paddle.set_grad_enabled(False):
        look()
    look()

    @paddle.no_grad()
    def generate():
        look()
        yield

    list(generate())
    return seen


def case_hooks(paddle, make):
    x, seen = leaf(paddle, make([2])), []
    y = x * x
    y.retain_grads()
    x.register_hook(lambda grad: seen.append(grad.numpy()))
    x.register_hook(lambda grad: grad * 10)
    handle = y.register_hook(lambda grad: grad + 100)
    removed = handle.remove(), handle.remove()
    (y * 3 + x).backward()
    return seen, x.grad, y.grad, removed, outcome(paddle.ones([1]).register_hook, print)


def case_in_place(paddle, make):
    x = leaf(paddle, make([2]))
    kept, filled = x * 2, x * 3
    kept.retain_grads()
    kept.scale_(4)
    filled.fill_(7)
    (kept * filled).backward()
    return x.grad, kept.grad, filled


def case_overwritten(paddle, make):
    results = []
    for write in (
        lambda y: y.scale_(2),
        lambda y: y.__setitem__(0, 1.0),
        lambda y: y[0].zero_(),
        lambda y: y.detach().fill_(1),
    ):
        x = leaf(paddle, make([2, 2]))
        y = x * 1
        z = y * y
        write(y)
        results.append(outcome(z.backward) or x.grad)
    return results


def case_grad(paddle, make):
    x, w, unused = (leaf(paddle, make([2])) for _ in range(3))
    middle = x * w
    y, weights = middle * x, paddle.to_tensor(make([2]))
    return (
        paddle.grad(y, [x, middle, unused], retain_graph=True, allow_unused=True),
        paddle.grad([y, middle], w, [weights, None], retain_graph=True),
        paddle.grad(y, x, no_grad_vars=middle, retain_graph=True),
        paddle.grad(x, x),
        x.grad,
        outcome(paddle.grad, y, unused, retain_graph=True),
        outcome(paddle.grad, [], x),
        outcome(paddle.grad, y, x, [None, None]),
        outcome(paddle.grad, y, x, only_inputs=False),
    )


def case_gradient_penalty(paddle, make):
    x, w = leaf(paddle, make([3, 2])), leaf(paddle, make([2, 2]))
    (slope,) = paddle.grad(paddle.tanh(x @ w).sum(), x, create_graph=True)
    (slope * slope).sum().backward()
    return slope, w.grad, x.grad


def case_backward_from_several(paddle, make):
    x = leaf(paddle, make([2]))
    paddle.autograd.backward([x * x, x * 3], [None, paddle.to_tensor(make([2]))])
    return x.grad


def case_py_layer(paddle, make):
    seen = []

    class Mix(paddle.autograd.PyLayer):
        @staticmethod
        def forward(ctx, x, factor, others, last=None):
            seen.append(paddle.is_grad_enabled())
            ctx.save_for_backward(x, None)
            ctx.factor = factor
            return x * factor + others[0] + last, "label", x * x

        @staticmethod
        def backward(ctx, first, second):
            x, nothing = ctx.saved_tensor()
            seen.extend([first.numpy(), second.numpy(), nothing, paddle.is_grad_enabled()])
            return first * ctx.factor * x, [first * 2, None], first * 3

    x, other, last = (leaf(paddle, make([2])) for _ in range(3))
    outputs = Mix.apply(x, 4, [other, paddle.ones([1])], last=last)
    outputs[0].backward()
    constants = Mix.apply(x.detach(), 4, [other.detach()], last=1)
    return outputs, constants, seen, [item.grad.numpy() for item in (x, other, last)]


def case_py_layer_options(paddle, make):
    seen = []

    class Three(paddle.autograd.PyLayer):
        @staticmethod
        def forward(ctx, x):
            outputs = x + 1, x + 2, x + 3
            ctx.mark_non_differentiable(outputs[2])
            ctx.set_materialize_grads(False)
            return outputs

        @staticmethod
        def backward(ctx, first, second, third):
            seen.extend([second, third])
            return first

    x = leaf(paddle, make([2]))
    outputs = Three.apply(x)
    outputs[0].backward()
    return outputs, seen, x.grad


def case_py_layer_twice(paddle, make):
    class Cube(paddle.autograd.PyLayer):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * x * x

        @staticmethod
        def backward(ctx, grad):
            (x,) = ctx.saved_tensor()
            return 3 * grad * x * x

    x = leaf(paddle, make([2]))
    first = paddle.grad(Cube.apply(x), x, create_graph=True)
    return first, paddle.grad(first, x)


def case_saved_tensors_hooks(paddle, make):
    x, y = leaf(paddle, make([2])), leaf(paddle, make([2]))
    with paddle.autograd.saved_tensors_hooks(lambda t: t.numpy(), lambda a: paddle.to_tensor(a * 2)):
        z = paddle.exp(x * y)
    z.backward()
    return x.grad, y.grad


def case_jacobian(paddle, make):
    jacobian = paddle.autograd.jacobian
    x, w, rows = leaf(paddle, make([3])), leaf(paddle, make([2])), leaf(paddle, make([2, 3]))
    single = jacobian(x * x * x.sum(), x)
    nested = jacobian((x * w.sum(), w * w), (x, w))
    batched = [jacobian(y, rows, 0) for y in (rows[:, :2] * rows[:, 1:], (rows * rows).sum(1))]
    return (
        [single.shape, single[:], single[1], single[:, 2], single + 1, jacobian((x * x).sum(), x)[:]],
        [[item[:].numpy() for item in row] for row in nested],
        [(item.shape, item[:]) for item in batched],
        [outcome(jacobian, rows * rows, rows), outcome(jacobian, rows * rows, rows, 1)],
    )


def case_hessian(paddle, make):
    hessian = paddle.autograd.hessian
    x, rows = leaf(paddle, make([3])), leaf(paddle, make([2, 3]))
    return hessian((x**3).sum(), x)[:], hessian((rows**3).sum(1), rows, 0)[:], outcome(hessian, x * x, x)


def case_recompute(paddle, make):
    x, w = leaf(paddle, make([2, 2])), leaf(paddle, make([2, 2]))

    def block(x, scale=1):
        hidden = paddle.tanh(x @ w)
        return hidden * scale, hidden * x

    outputs = paddle.distributed.fleet.utils.recompute(block, x * 2, scale=2)
    (outputs[0] * outputs[1] * w).backward()
    return outputs, x.grad, w.grad


def case_graph_nodes(paddle, make):
    x = leaf(paddle, make([2, 2]))
    node = (x.exp() @ x.detach()).grad_fn
    first, second = node.next_functions
    return (
        node.name(),
        first.name(),
        second,
        first.next_functions[0].name(),
        x.grad_fn.name(),
        x.detach().grad_fn,
    )
