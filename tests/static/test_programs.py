"""Building and running programs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import yuloh as paddle
from yuloh import static

X = np.arange(6, dtype="float32").reshape(2, 3) / 4


def value_of(variable, scope=None):
    return np.array((scope or static.global_scope()).find_var(variable.name).get_tensor())


def test_modes_switch(executor):
    x = static.data("x", [None, 3])
    assert not paddle.in_dynamic_mode()
    assert isinstance(x, static.Variable)
    assert "x" in repr(x) and "x" in f"{x}"
    paddle.disable_static()
    assert paddle.in_dynamic_mode()
    assert not isinstance(paddle.ones([2]), static.Variable)
    assert paddle.ones([2]).sum().item() == 2
    with pytest.raises(AssertionError, match="enable_static"):
        static.data("y", [1])
    assert_array_equal(executor.run(feed={"x": X}, fetch_list=[x])[0], X)


def test_an_open_size_looks_like_minus_one_but_is_no_constant(executor):
    x = static.data("x", [None, 3])
    rows = x.shape[0]
    assert rows == -1 and rows < 0 and not rows > 0
    assert x.shape == [-1, 3] and str(list(x.shape)) == "[-1, 3]"
    for use in (int, range, lambda size: size == 2):
        with pytest.raises(Exception, match="only at run time"):
            use(rows)
    results = [x.reshape([rows * 3]), x.sum() / rows, x.reshape([-1, 1]), paddle.zeros([rows, rows])]
    for data in (X, X[:1]):
        flat, mean, column, square = executor.run(feed={"x": data}, fetch_list=results)
        assert (flat.shape, column.shape, square.shape) == ((data.size,), (data.size, 1), (len(data),) * 2)
        assert_allclose(mean, data.sum() / len(data))


def test_fetching(executor):
    x, unused = static.data("x", [None, 3]), static.data("unused", [1])
    y, _ = x * 2, unused + 1
    program = static.CompiledProgram(static.default_main_program(), static.BuildStrategy())
    first, again = executor.run(program, [{"x": X.tolist()}], [y.name, "x"], return_numpy=False)
    assert first.shape() == [2, 3]
    assert_array_equal(np.array(first), 2 * np.array(again))
    assert y.name in [variable.name for variable in static.default_main_program().list_vars()]
    assert "%0 is x" in str(static.default_main_program())


@pytest.mark.parametrize(
    ("feed", "fetch", "cause"),
    [
        ({}, "x", "needs its input 'x'"),
        ({"x": X.astype("float64")}, "x", "is float32, but is fed float64"),
        ({"x": X.T}, "x", r"\[-1, 3\], but is fed \[3, 2\]"),
        ({"x": X}, "z", "no variable named 'z'"),
    ],
)
def test_bad_runs_are_refused(executor, feed, fetch, cause):
    static.data("x", [None, 3])
    with pytest.raises(ValueError, match=cause):
        executor.run(feed=feed, fetch_list=[fetch])


def test_variables_stay_in_their_program(executor):
    x = static.data("x", [None, 3])
    y = static.nn.fc(x, 2)
    with pytest.raises(RuntimeError, match="Run the startup program"):
        executor.run(feed={"x": X}, fetch_list=[y])
    with static.program_guard(static.Program()):
        with pytest.raises(ValueError, match="another Program"):
            x + 1
        with pytest.raises(ValueError, match="does not belong"):
            executor.run(fetch_list=[y])


def test_each_scope_trains_its_own_parameters(executor):
    weight = static.create_parameter([3], "float32", default_initializer=paddle.nn.initializer.Constant(1.0))
    view = weight.reshape([3, 1])
    paddle.optimizer.Momentum(0.1).minimize(view.sum())
    startup, other = static.default_startup_program(), static.Scope()
    for _ in range(2):  # the second startup also resets the velocity
        executor.run(startup)
        executor.run(startup, scope=other)
        before, after = executor.run(fetch_list=[view, weight])
        assert_allclose([before[0, 0], after[0]], [1, 0.9])
        executor.run()
        executor.run(scope=other)
        assert_allclose([value_of(weight)[0], value_of(weight, other)[0]], [0.71, 0.9], rtol=1e-6)


def test_programs_share_parameters_by_name(executor):
    outputs, programs = [], [static.Program(), static.Program()]
    for program in programs:
        with static.program_guard(program), paddle.utils.unique_name.guard():
            outputs.append(static.nn.fc(static.data("x", [None, 3]), 2).sum())
    paddle.optimizer.SGD(0.1).minimize(outputs[0])  # outside the guard
    executor.run(static.default_startup_program())
    for _ in range(2):
        tested = executor.run(programs[1], {"x": X}, outputs[1])
        assert_allclose(executor.run(programs[0], {"x": X}, outputs[0]), tested, atol=1e-6)
    assert executor.run(programs[1], {"x": X}, outputs[1])[0] < tested[0] - 0.1


def test_seeded_startup_repeats_and_keeps_what_layers_set(executor):
    table, linear = paddle.nn.Embedding(4, 2, padding_idx=1), paddle.nn.Linear(2, 2)
    linear.bias.set_value(np.float32([1, 2]))
    static.default_startup_program().random_seed = 3
    executor.run(static.default_startup_program())
    first = value_of(table.weight)
    executor.run(static.default_startup_program())
    assert_array_equal(value_of(table.weight), first)
    assert first[0].all() and not first[1].any()
    assert_array_equal(value_of(linear.bias), [1, 2])


def test_global_variables_keep_what_is_written(executor):
    count = static.create_global_var([1], 5, "int64", persistable=True)
    last = static.create_global_var([2, 3], 0, "float32")
    paddle.increment(count)
    paddle.assign(static.data("x", [2, 3]) * count, last)
    executor.run(static.default_startup_program())
    assert [executor.run(feed={"x": X}, fetch_list=[count])[0].item() for _ in range(2)] == [6, 7]
    assert_array_equal(value_of(last), X * 7)


def test_a_test_clone_has_no_dropout_and_no_step(executor):
    norm = paddle.nn.BatchNorm1D(3)
    out = paddle.nn.functional.dropout(norm(static.data("x", [None, 3])), 0.5)
    paddle.optimizer.SGD(0.1).minimize((out * out).sum())
    test = static.default_main_program().clone(for_test=True)
    executor.run(static.default_startup_program())
    for _ in range(2):
        assert_allclose(executor.run(test, {"x": X}, [out])[0], X, rtol=1e-4)
    executor.run(feed={"x": X})
    assert_allclose(value_of(norm._mean), 0.1 * X.mean(0), rtol=1e-5)


def test_branches(executor):
    index = static.data("index", [1], "int32")
    fill = [lambda number=number: paddle.full([2], number) for number in (1.0, 2.0, 3.0)]
    results = [
        static.nn.switch_case(index, {4: fill[2], 0: fill[0], 1: fill[1]}),
        static.nn.case([(index > 1, fill[0]), (index > 0, fill[1])], fill[2]),
        static.nn.cond(index > 0, lambda: {"a": fill[0]()}, lambda: {"a": fill[1]()})["a"],
    ]
    found = [executor.run(feed={"index": np.int32([at])}, fetch_list=results) for at in (0, 1, 2)]
    assert_array_equal(np.array(found)[..., 0], [[1, 3, 2], [2, 2, 1], [3, 1, 1]])


def test_a_loop_fills_a_tensor_array(executor):
    arrays, x, limit = paddle.tensor, static.data("x", [None, 3]), static.data("n", [1], "int64")
    zero = paddle.zeros([1], "int64")

    def body(i, array):
        doubled = arrays.array_read(array, i) * 2
        arrays.array_write(doubled, paddle.increment(i), array)
        return i, array

    i, array = static.nn.while_loop(lambda i, _: i < limit, body, [zero, arrays.array_write(x, zero)])
    fetches = [arrays.array_length(array), arrays.array_read(array, i), array]
    length, last, whole = executor.run(feed={"x": X, "n": np.array([3])}, fetch_list=fetches)
    assert length.item() == len(whole) == 4
    assert_array_equal(last, 8 * X)


def test_tensor_arrays_are_lists_in_dynamic_mode():
    arrays, zero = paddle.tensor, paddle.zeros([1], "int64")
    array = arrays.array_write(paddle.ones([2]), zero + 1, arrays.create_array("float32", [paddle.ones([1])]))
    assert arrays.array_length(array) == 2 and arrays.array_read(array, zero + 1).shape == [2]
    with pytest.raises(AssertionError, match="position 3"):
        arrays.array_write(zero, zero + 3, array)


def test_print_and_py_func(executor, capsys):
    x = static.data("x", [None, 3])
    x.stop_gradient = False
    out, seen = static.default_main_program().current_block().create_var("out", [-1, 3]), []
    static.py_func(np.tanh, static.Print(x, 2, "hello", 2), out)
    static.py_func(seen.append, out, None)
    for _ in range(3):
        assert_allclose(executor.run(feed={"x": X}, fetch_list=["out"])[0], np.tanh(X))
    assert len(seen) == 3
    assert capsys.readouterr().out.count("data: [0.0 0.25]") == 2


def test_py_func_has_the_gradient_that_it_is_given(executor):
    x = static.data("x", [None, 3])
    x.stop_gradient = False
    out = static.default_main_program().current_block().create_var("out", [-1, 3])
    static.py_func(np.tanh, x, out, lambda y, grad: grad * (1 - y * y), x)
    grads = static.gradients(out, x)
    assert_allclose(executor.run(feed={"x": X}, fetch_list=grads)[0], 1 - np.tanh(X) ** 2, rtol=1e-6)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_loader_feeds_programs(executor, workers):
    x = static.data("x", [None, 3])
    loader = paddle.io.DataLoader([(row,) for row in X], [x], return_list=False, num_workers=workers)
    total = x.sum()
    assert [executor.run(feed=batch, fetch_list=[total])[0] for batch in loader()] == X.sum(1).tolist()


def test_setitem_leaves_its_argument_alone(executor):
    x = static.data("x", [None, 2])
    y = static.setitem(x, (slice(None), 0), 5.0)
    assert isinstance(x.shape[0], int)
    old, new = executor.run(feed={"x": np.ones((1, 2), "float32")}, fetch_list=[x, y])
    assert (old.tolist(), new.tolist()) == ([[1, 1]], [[5, 1]])


@pytest.mark.parametrize("name", ["cpu", "gpu", "gpu:0", "gpu:all"])
def test_a_device_guard_leaves_ops_to_the_executor(executor, name):
    with static.device_guard(name):
        doubled = static.data("x", [None, 3]) * 2
    assert_array_equal(executor.run(feed={"x": X}, fetch_list=[doubled])[0], X * 2)
    with pytest.raises(ValueError, match="the device must be"), static.device_guard(f"{name}:"):
        pass


def test_a_program_accumulates_its_metrics(executor):
    chances, labels = static.data("chances", [-1, 1]), static.data("labels", [-1, 1], "int64")
    total, recent, _ = static.auc(chances, labels, num_thresholds=10, slide_steps=2)
    sums = static.ctr_metric_bundle(chances, labels)
    executor.run(static.default_startup_program())
    found = [
        executor.run(
            feed={"chances": np.float32(pair)[:, None], "labels": np.array([[0], [1]])},
            fetch_list=[total, recent, *sums],
        )
        for pair in ([0.15, 0.95], [0.85, 0.25], [0.35, 0.35])
    ]
    assert_allclose([run[:2] for run in found], [[1, 1], [3 / 4, 3 / 4], [5.5 / 9, 0.5 / 4]])
    assert_allclose(np.ravel(found[0][2:]), [0.025, 0.2, 1.1, 1.258545, 1, 2], 1e-5)
    assert found[2][-1] == 6
