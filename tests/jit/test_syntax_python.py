"""Converted code keeps Python's meaning, and refuses what a graph cannot do.

PYTEST_DONT_REWRITE, since some of these functions are about `assert` itself.
"""

import asyncio
import contextlib
import runpy
import sys
import traceback

import numpy as np
import pytest

import yuloh as paddle
from tests.jit.comparing import graph_of, inputs, op_names, planned, replayed
from yuloh._engine.ir import Undecided
from yuloh.jit._syntax import converted, ignore_module, not_to_static, ownership

POSITIVE, NEGATIVE, _ = inputs((2, 3))


def unbound(flag):
    if flag:
        value = 1
    for _ in range(1):
        if True:
            return value


def handlers(flag):
    log = []
    for at in range(4):
        try:
            try:
                if at == flag:
                    continue
                if at == 3:
                    return log
            finally:
                log.append(1 // (3 - at))
        except ZeroDivisionError as error:
            log.append(type(error))
        else:
            log.append("else")
    with contextlib.suppress(KeyError):
        return {0: log}[flag]


def order(flag):
    log = []

    def note(value):
        log.append(value)
        return value

    results = [note(flag) and note(2), note(flag) or note(3), note(0) < note(flag) < note(5)]
    items = iter(range(5))
    for item in items:
        if note(item) > flag:
            break
    while (last := next(items, None)) is not None and note(last) < 3:
        pass
    return results, log, last, [*items]


def jump_from_finally(flag):
    for _ in range(2):
        try:
            return 1 // flag
        finally:
            if not flag:
                break  # noqa: B012
    return "swallowed"


def other_kinds_of_function(flag):
    def numbers():
        for at in range(3):
            if (yield at) or at == flag:
                return

    async def wait():
        return await asyncio.sleep(0, flag) or "zero"

    class Local:
        size: int = flag + 1

    match [flag, 2]:
        case [0, rest]:
            return rest, [*numbers()], asyncio.run(wait())
        case _ if flag > 0:
            import os.path as path
    return path.sep, Local.size, [*numbers()], (lambda a=1: a + flag)()


def own_variables(flag):
    other = 2
    return dict(locals())


def factorial(flag):
    return 1 if flag <= 0 else (flag + 1) * factorial(flag - 1)


def outcome(function, *args):
    try:
        return function(*args)
    except Exception as error:
        return type(error)


@pytest.mark.parametrize("flag", [0, 1])
@pytest.mark.parametrize(
    "function",
    [unbound, handlers, order, jump_from_finally, other_kinds_of_function, own_variables, factorial],
)
def test_plain_python(function, flag):
    assert outcome(converted(function), flag) == outcome(function, flag)


def test_traceback_has_the_users_line():
    def function(x):
        if x.sum() > 0:
            x = x + 1
            x = x.reshape([7])
        return x

    with pytest.raises(ValueError, match="reshape") as caught:
        graph_of(function, [2, 3])
    own = [frame for frame in traceback.extract_tb(caught.tb) if frame.name == "function"]
    assert [frame.line for frame in own] == ["if x.sum() > 0:", "x = x.reshape([7])"]


def asserts(x):
    assert x.sum() > 0, f"the sum is {x.sum():.2f} for {x.shape}"
    return x


def raises(x):
    if x.shape[0] > 1:
        if x.sum() < 0:
            raise KeyError("bad shape %s" % (x.shape,))  # noqa: UP031
        x = x + 0
    return x


def reads_undefined(x):
    if x.sum() > 0:
        y = x
    return y


@pytest.mark.parametrize(
    ("function", "error"),
    [(asserts, AssertionError), (raises, KeyError), (reads_undefined, UnboundLocalError)],
)
def test_checks_at_run_time(function, error):
    """A saved graph has only its own error. to_static runs the function eagerly to get the real one."""
    static, saved = paddle.jit.to_static(function, full_graph=True), replayed(graph_of(function, [None, 3]))
    good, bad = paddle.to_tensor(POSITIVE), paddle.to_tensor(NEGATIVE)
    np.testing.assert_array_equal([static(good).numpy(), saved(good)[0].numpy()], [POSITIVE, POSITIVE])
    with pytest.raises(ValueError, match="assert: the model requires"):
        saved(bad)
    with pytest.raises(error):
        static(bad)


SEEN = set()


def remember(item):
    SEEN.add(item)


def changes_a_set(x):
    if x.sum() > 0:
        remember(object())


def changes_an_array(x):
    counts = np.zeros(2)
    for _ in x:
        counts[0] += 1


def advances_an_iterator(x):
    items = iter([1, 2, 3])
    for _ in x:
        x = x + next(items)


def draws_in_python(x):
    for _ in x:
        x = x * np.random.rand()


def writes_through_a_row(x):
    x = x + 1
    for row in x:
        row[0] = 0
    return x


def writes_through_a_result(x):
    first = x + 1
    chosen = first if x.sum() > 0 else x * 2
    chosen[0] = 0
    return first


def changes_a_chosen_list(x):
    first, second = [x], [x * 2]
    chosen = first if x.sum() > 0 else second
    chosen[0] = x * 5
    return first


def changes_a_list_and_rebinds_it(x):
    items = kept = [x]
    for row in x:
        items[0] = items[0] + row
        items = [items[0] * 2]
    return kept


def stops_a_gradient(x):
    if x.sum() > 0:
        x.stop_gradient = not x.stop_gradient


def logs_text(x):
    log = []
    for _ in x:
        log.append("step")


def chooses_text(x):
    mode = "sum" if x.sum() > 0 else "mean"
    return getattr(x, mode)()


def returns_on_one_side(x):
    if x.sum() > 0:
        return x


def changes_rank(x):
    if x.sum() > 0:
        x = x[0]
    return x


def returns_a_growing_list(x):
    return [row * 2 for row in x]


def formats_a_size(x):
    return {f"{x.shape[0]}": x}


def swallows_refusals(x):
    try:
        return x * len(str(x.shape))
    except Exception:
        return x


def catches_its_own_error(x):
    try:
        assert x.sum() > 0
    except AssertionError:
        x = -x
    return x


@not_to_static
def left_alone(x):
    return x if x.sum() > 0 else -x


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (changes_a_set, "set `SEEN` is changed"),
        (changes_an_array, "ndarray `counts` is changed"),
        (advances_an_iterator, "iterator from outside"),
        (draws_in_python, "numpy.random"),
        (writes_through_a_row, "changed in place"),
        (writes_through_a_result, "changed in place"),
        (changes_a_chosen_list, "decides which list"),
        (changes_a_list_and_rebinds_it, "decides which list `items` is"),
        (stops_a_gradient, "stop_gradient of `x`"),
        (logs_text, "`log` changes its length"),
        (chooses_text, "'sum' on one path, and 'mean'"),
        (returns_on_one_side, "the result is .* None"),
        (changes_rank, "`x` is a tensor of"),
        (returns_a_growing_list, "length of this list"),
        (formats_a_size, "into text"),
        (swallows_refusals, "into text"),
        (catches_its_own_error, "may be caught"),
        (left_alone, "known only at run time"),
    ],
)
def test_refusals(function, reason):
    with pytest.raises(Undecided, match=reason):
        graph_of(function, [None, 3])


def test_ignored_module(monkeypatch):
    monkeypatch.setattr(ownership, "_ignored", set())
    assert "check_condition" in op_names(graph_of(asserts, [2, 3]))
    ignore_module([sys.modules[__name__]])
    with pytest.raises(Undecided):
        graph_of(asserts, [2, 3])


def test_changed_or_missing_source(tmp_path):
    source = "def f(x, test=True):\n    return x + 1 if test or x.sum() > 0 else x\n"
    (path := tmp_path / "changing.py").write_text(source)
    changed, space = runpy.run_path(str(path))["f"], {}
    path.write_text(source.replace("+", "-"))
    exec(source, space)
    for function, reason in ((changed, "has changed"), (space["f"], "not available")):
        assert converted(function)(1) == 2
        with pytest.raises(Undecided, match=reason):
            graph_of(lambda x, function=function: function(x, False), [2, 3])


def test_print_is_deferred_or_dropped(capsys):
    def function(x):
        print("rows", x.shape[0], f"positive {int((x > 0).sum()):02d}")
        return x + 1

    captured = planned(function, POSITIVE)
    assert op_names(graph_of(function, [None, 3])) == op_names(graph_of(lambda x: x + 1, [None, 3]))
    captured(paddle.to_tensor(POSITIVE)), captured(paddle.to_tensor(NEGATIVE))
    assert capsys.readouterr().out == "rows 2 positive 06\nrows 2 positive 00\n"
