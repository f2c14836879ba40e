from tests.api.catalog import outcome, tolerance


def parameters(paddle, make, dtype="float32", attributes=({}, {}, {})):
    return [
        paddle.create_parameter(
            shape,
            dtype,
            attr=paddle.ParamAttr(
                initializer=paddle.nn.initializer.Assign(make(shape).astype(dtype)), **given
            ),
        )
        for shape, given in zip(([3, 4], [4], [2, 1, 3]), attributes, strict=True)
    ]


def loss_of(paddle, params, step):
    return sum((paddle.sin(param * (1.0 + step % 3)) + param * param).sum() for param in params)


def train(paddle, optimizer, params, steps=8):
    for step in range(steps):
        # The last parameter has no gradient at first, and later one that was only cleared.
        loss_of(paddle, params if step % 3 else params[:-1], step).backward()
        optimizer.step()
        optimizer.clear_grad()
    return params, dict(sorted(optimizer.state_dict().items()))


def run(paddle, make, kind, variants, dtype="float32"):
    results = []
    for settings in variants:
        params = parameters(paddle, make, dtype)
        optimizer = getattr(paddle.optimizer, kind)(learning_rate=0.05, parameters=params, **settings)
        results.append(train(paddle, optimizer, params))
    return results


def run_groups(paddle, make, kind, own, **shared):
    params = parameters(paddle, make)
    groups = [{"params": params[:1], "learning_rate": 0.5, **own}, {"params": params[1:]}]
    return train(paddle, getattr(paddle.optimizer, kind)(0.05, parameters=groups, **shared), params)


def case_sgd(paddle, make):
    variants = [{}, {"weight_decay": 0.1}, {"weight_decay": paddle.regularizer.L1Decay(0.1)}]
    return run(paddle, make, "SGD", variants), run_groups(paddle, make, "SGD", {"weight_decay": 0.3})


def case_momentum(paddle, make):
    variants = [
        {},
        {"use_nesterov": True, "weight_decay": 0.1},
        {"weight_decay": paddle.regularizer.L1Decay(0.1), "momentum": 0.5},
    ]
    own = {"momentum": 0.3, "use_nesterov": True, "weight_decay": 0.3}
    return run(paddle, make, "Momentum", variants), run_groups(
        paddle, make, "Momentum", own, weight_decay=0.1
    )


def case_adam(paddle, make):
    variants = [
        {},
        {"amsgrad": True, "beta2": 0.5, "weight_decay": 0.1},
        {"epsilon": 0.1, "beta1": 0.7, "beta2": paddle.to_tensor([0.999])},
    ]
    return run(paddle, make, "Adam", variants), run_groups(
        paddle, make, "Adam", {"beta1": 0.5, "epsilon": 0.1}
    )


def case_adamw(paddle, make):
    variants = [
        {},
        {"amsgrad": True, "beta2": 0.5},
        {"weight_decay": 0.5, "apply_decay_param_fun": lambda name: "_7." in name},
    ]
    own = {"beta2": 0.9, "weight_decay": 0.4}
    return run(paddle, make, "AdamW", variants), run_groups(paddle, make, "AdamW", own, weight_decay=0.1)


def case_adagrad(paddle, make):
    own = {"epsilon": 0.1, "initial_accumulator_value": 2.0}
    return run(paddle, make, "Adagrad", [{}, own]), run_groups(paddle, make, "Adagrad", own)


def case_adadelta(paddle, make):
    own = {"epsilon": 0.1, "rho": 0.5}
    return run(paddle, make, "Adadelta", [{}, own]), run_groups(paddle, make, "Adadelta", own)


def case_rmsprop(paddle, make):
    own = {"centered": True, "momentum": 0.5, "epsilon": 0.1, "rho": 0.8}
    return run(paddle, make, "RMSProp", [{}, own]), run_groups(paddle, make, "RMSProp", own)


def case_adamax(paddle, make):
    own = {"beta1": 0.5, "beta2": 0.8, "epsilon": 0.1}
    return run(paddle, make, "Adamax", [{}, own]), run_groups(paddle, make, "Adamax", own)


def case_nadam(paddle, make):
    own = {"beta1": 0.5, "beta2": 0.8, "epsilon": 0.1, "momentum_decay": 0.5}
    return run(paddle, make, "NAdam", [{}, own]), run_groups(paddle, make, "NAdam", own)


def case_radam(paddle, make):
    own = {"beta1": 0.5, "beta2": 0.9, "epsilon": 0.1}
    return run(paddle, make, "RAdam", [own]), run_groups(paddle, make, "RAdam", own, beta2=0.8)


@tolerance(1e-3, "with beta2 near 1, Paddle's float32 rectification cancels three digits")
def case_radam_defaults(paddle, make):
    return run(paddle, make, "RAdam", [{}])


def case_lamb(paddle, make):
    excluded = {"exclude_from_weight_decay_fn": lambda param: param.ndim == 1, "lamb_weight_decay": 0.3}
    variants = [{}, excluded, {**excluded, "always_adapt": True}]
    return run(paddle, make, "Lamb", variants), run_groups(
        paddle, make, "Lamb", {"lamb_weight_decay": 0.3, "beta1": 0.5}
    )


def case_asgd(paddle, make):
    return run(paddle, make, "ASGD", [{}, {"batch_num": 3, "weight_decay": 0.1}])


def case_rprop(paddle, make):
    return run(paddle, make, "Rprop", [{}, {"etas": (0.3, 1.5), "learning_rate_range": (0.02, 0.1)}])


@tolerance(1e-6, "Paddle rounds its settings to float32")
def case_float64(paddle, make):
    return [run(paddle, make, kind, [{}], "float64") for kind in ("SGD", "Momentum", "AdamW", "RMSProp")]


@tolerance(1e-6, "Paddle rounds its steps to float32")
def case_lbfgs(paddle, make):
    results = []
    for settings in (
        {"learning_rate": 0.3},
        {"line_search_fn": "strong_wolfe"},
        {"line_search_fn": "strong_wolfe", "learning_rate": 30.0},
        {"line_search_fn": "strong_wolfe", "learning_rate": 0.01},
    ):
        params = parameters(paddle, make, "float64")
        optimizer = paddle.optimizer.LBFGS(max_iter=4, history_size=3, parameters=params, **settings)

        def closure(params=params, optimizer=optimizer):
            optimizer.clear_grad()
            loss = sum((param**4 + paddle.sin(3 * param)).sum() for param in params)
            loss.backward()
            return loss

        losses = [optimizer.step(closure) for _ in range(2)]
        state = optimizer.state_dict()["state"]
        results.append((losses, params, state["n_iter"], state["func_evals"], state["old_sk"], state["ro"]))
    return results


def case_parameter_attributes(paddle, make):
    results = []
    for kind in ("SGD", "Momentum", "Adam", "AdamW"):
        own = [
            {"learning_rate": 0.3, "regularizer": paddle.regularizer.L2Decay(0.0)},
            {"regularizer": paddle.regularizer.L1Decay(0.2)},
            {"regularizer": paddle.regularizer.L2Decay(0.4), "need_clip": False},
        ]
        params = parameters(paddle, make, attributes=own)
        clip = paddle.nn.ClipGradByGlobalNorm(0.5)
        optimizer = getattr(paddle.optimizer, kind)(0.05, parameters=params, weight_decay=0.1, grad_clip=clip)
        results.append(train(paddle, optimizer, params))
    return results


def clips(nn):
    return [
        nn.ClipGradByValue(0.5),
        nn.ClipGradByValue(0.5, 0.1),
        nn.ClipGradByNorm(3.0),
        nn.ClipGradByGlobalNorm(1.0),
        nn.ClipGradByGlobalNorm(100.0),
    ]


def case_clipping(paddle, make):
    own = {"grad_clip": paddle.nn.ClipGradByValue(0.1)}
    return run(paddle, make, "SGD", [{"grad_clip": clip} for clip in clips(paddle.nn)]), [
        run_groups(paddle, make, "SGD", group, grad_clip=paddle.nn.ClipGradByGlobalNorm(1.0))
        for group in ({}, own)
    ]


def case_clips_called_directly(paddle, make):
    params = parameters(paddle, make, attributes=({}, {"need_clip": False}, {}))
    loss_of(paddle, params[:2], 0).backward()
    pairs = [(param, param.grad) for param in params]
    clipped = [[grad.numpy() for _, grad in clip(pairs)] for clip in clips(paddle.nn)]
    return clipped, params[0].grad.numpy()


def case_clear_grad(paddle, make):
    params = parameters(paddle, make)
    optimizer = paddle.optimizer.Momentum(
        0.1, parameters=params, weight_decay=0.1, grad_clip=paddle.nn.ClipGradByGlobalNorm(1.0)
    )
    loss_of(paddle, params[:2], 0).backward()
    optimizer.step()
    held, view = params[0].grad, params[1].grad.detach()
    seen = [held.numpy()]
    optimizer.clear_grad()
    seen += [held.numpy(), view.numpy(), (held + 1.0).numpy(), params[2].grad]
    loss_of(paddle, params, 1).backward()
    seen += [held.numpy(), *(param.grad.numpy() for param in params)]
    optimizer.clear_gradients(set_to_zero=False)
    optimizer.step()
    return seen, [param.grad for param in params], params


def case_gradients_after_a_step(paddle, make):
    seen = []
    for kind in (paddle.optimizer.SGD, paddle.optimizer.Adam):
        for clip in (None, *clips(paddle.nn)):
            params = parameters(paddle, make)
            loss_of(paddle, params, 0).backward()
            kind(0.1, parameters=params, weight_decay=0.5, grad_clip=clip).step()
            seen.append(params[1].grad.numpy())
    return seen


def case_minimize_and_rates(paddle, make):
    params = parameters(paddle, make)
    params[1].stop_gradient = True
    plain = paddle.to_tensor(make([2]), stop_gradient=False)
    optimizer = paddle.optimizer.Adam(0.1, parameters=[*params, plain])
    optimizer.set_lr(0.25)
    loss = loss_of(paddle, [*params, plain], 0)
    loss.backward()
    _, pairs = optimizer.minimize(loss)
    rates = [optimizer.get_lr()]
    scheduler = paddle.optimizer.lr.StepDecay(0.5, 1)
    optimizer.set_lr_scheduler(scheduler)
    scheduler.step()
    optimizer.minimize(loss, parameters=params[:1])
    return params, plain, len(pairs), rates, optimizer.get_lr(), outcome(optimizer.set_lr, 0.1)


def case_state_dict_order_and_resume(paddle, make):
    def build():
        with paddle.utils.unique_name.guard():
            params = parameters(paddle, make)
        return params, paddle.optimizer.AdamW(paddle.optimizer.lr.StepDecay(0.1, 1), parameters=params)

    params, first = build()
    train(paddle, first, params, 3)
    first._learning_rate.step()
    params, second = build()
    second.set_state_dict(first.state_dict())
    with paddle.utils.unique_name.guard():
        return list(first.state_dict()), train(paddle, second, params, 3)[0], second.get_lr()


def case_bad_arguments(paddle, make):
    params, kinds = parameters(paddle, make), paddle.optimizer
    twice = [{"params": params}, {"params": params[:1]}]
    return [
        outcome(kinds.SGD, 0.1),
        outcome(kinds.SGD, 1, params),
        outcome(kinds.SGD, None, params),
        outcome(kinds.SGD, 0.1, params[0]),
        outcome(kinds.SGD, 0.1, twice),
        outcome(kinds.SGD, 0.1, [{"params": set(params)}]),
        outcome(kinds.SGD, 0.1, params, grad_clip=1.0),
        outcome(kinds.Adam, beta1=1.0, parameters=params),
        outcome(kinds.Adam, epsilon=-1.0, parameters=params),
        outcome(kinds.AdamW, parameters=params, weight_decay=paddle.regularizer.L2Decay(0.1)),
        outcome(kinds.RMSProp, 0.1, rho=-1.0, parameters=params),
        outcome(kinds.ASGD, batch_num=0, parameters=params),
        outcome(kinds.Rprop, etas=(1.5, 2.0), parameters=params),
        outcome(kinds.SGD(0.1, params).set_lr, "0.1"),
        outcome(kinds.SGD(0.1, params).set_lr_scheduler, 0.1),
    ]
