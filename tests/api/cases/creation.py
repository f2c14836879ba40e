"""Making tensors. Random ones are compared by dtype and shape, or where the outcome is certain."""

import numpy as np

from tests.api.catalog import outcome


def case_to_tensor_dtypes(paddle, make):
    to = paddle.to_tensor
    data = [1, 1.5, True, 1j, [], [1, 2.5], (1, 2), [[True], [False]], np.float64(1), np.int32(2)]
    data += [[np.float64(1)], [np.float16(1)], [np.int32(1)], [np.complex128(1)], [np.array([1.0])]]
    data += [
        make([2], dtype="float64"),
        make([2, 3]).T,
        np.array([16320], "uint16"),
        np.zeros((0, 2), "int8"),
    ]
    data += [[to(1.0), to(2.0)], [to([1.0], "float64")], [to(1), 2], to([1], "int32")]
    return [to(item) for item in data]


def case_to_tensor_converts(paddle, make):
    to = paddle.to_tensor
    dtypes = [
        "int32",
        paddle.int64,
        np.float16,
        np.dtype("float64"),
        "bool",
        "bfloat16",
        "uint16",
        "complex64",
    ]
    return [to([1.75, 0.0, -2.5], dtype) for dtype in dtypes], to(0.1, "float64"), to(to([1.5]), "int64")


def case_to_tensor_copies(paddle, make):
    array = make([2])
    leaf = paddle.to_tensor(array, stop_gradient=False)
    copy = paddle.to_tensor(leaf * 2, stop_gradient=False)
    others = paddle.from_numpy(array), paddle.asarray(array), paddle.as_tensor(array), paddle.tensor(array)
    array[0] = 9
    copy.backward()
    return leaf, leaf.grad, copy.is_leaf, paddle.to_tensor(leaf), others


def case_to_tensor_refuses(paddle, make):
    return [outcome(paddle.to_tensor, data) for data in ("a", None, {}, [[1], [1, 2]], ["a"])]


def case_default_dtype(paddle, make):
    paddle.set_default_dtype("float64")
    try:
        made = [paddle.to_tensor(0.1), paddle.to_tensor([1j]), paddle.zeros([1]), paddle.full([1], 2)]
        made += [paddle.eye(1), paddle.linspace(0, 1, 2), paddle.arange(2.0), paddle.arange(2)]
        return made, paddle.rand([1]).dtype, paddle.randn([1]).dtype, paddle.get_default_dtype()
    finally:
        paddle.set_default_dtype("float32")


def case_constructor(paddle, make):
    array = make.integers([2], 0, 9)
    named = paddle.Tensor(value=array * 0.5, name="given", stop_gradient=False)
    shared = paddle.Tensor(named)
    made = [paddle.Tensor(), paddle.Tensor([1, 2]), paddle.Tensor(array), named, shared]
    made += [paddle.FloatTensor([1]), paddle.LongTensor([1]), paddle.DoubleTensor([1])]
    return made, named.name, paddle.Tensor(2, 3).shape, shared.data_ptr() == named.data_ptr()


def case_filled(paddle, make):
    two = paddle.to_tensor(2)
    shapes = [[], [0, 2], (2, 1), [two, 1], paddle.to_tensor([1, 2]), np.array([2])]
    values = [1, 0.1, True, 1j, "1.5", two, np.float64(2), float("-inf")]
    return (
        [(paddle.zeros(shape), paddle.ones(shape, "int32")) for shape in shapes],
        [paddle.full([1], value) for value in values],
        paddle.full([1], 2**60 + 1, "int64"),
        paddle.ones(2, 1),
        paddle.zeros(size=[1], requires_grad=True, device="cpu"),
        paddle.empty([2, 3], "bool").shape,
        outcome(paddle.zeros, [-1]),
        outcome(paddle.zeros, [1], pin_memory=True),
    )


def case_like(paddle, make):
    x = paddle.to_tensor(make([2, 1], dtype="float64"), stop_gradient=False)
    made = [paddle.zeros_like(x), paddle.ones_like(input=x, dtype="int32"), paddle.full_like(x, 2.5)]
    made += [x.new_zeros(1, 2), x.new_ones([1], dtype="int32"), x.new_full([1], 3)]
    return made, paddle.empty_like(x).dtype, x.new_empty([3]).shape


def case_out(paddle, make):
    out = paddle.ones([3])
    return paddle.zeros([2], out=out) is out, out


def case_ranges(paddle, make):
    to, arange = paddle.to_tensor, paddle.arange
    made = [arange(3), arange(3.0), arange(1, 8, 3, "int32"), arange(5, 0, -2), arange(0, 1, 0.25), arange(0)]
    made += [arange(to(3, "int32")), arange(to([1.0]), 3), arange(0, 0.3, 0.1, "float64"), arange(end=2)]
    made += [paddle.range(3), paddle.range(1, 3, dtype="int64"), paddle.linspace(-1, 1, 4)]
    made += [paddle.linspace(to(0.0), 9, to(3, "int32"), "int32"), paddle.logspace(0, 2, 3, base=2)]
    return made, outcome(arange, 0, 1, 0)


def case_matrices(paddle, make):
    x = paddle.to_tensor(make([2, 3]))
    made = [paddle.eye(2), paddle.eye(2, 3, "int64"), paddle.diag(x, 1), paddle.diag(x[0], -1, 7)]
    made += [paddle.diagflat(x[:, :1], 1), paddle.diag_embed(x, 1, 0, 2), x.tril(), paddle.triu(x, 1)]
    return made, x.clone().triu_(), paddle.tril_indices(3, 2, -1), paddle.triu_indices(3)


def case_meshgrid(paddle, make):
    x, y = paddle.to_tensor(make([2]), stop_gradient=False), paddle.to_tensor(make([3]), stop_gradient=False)
    rows, columns = paddle.meshgrid([x, y])
    (rows * columns).backward()
    return rows, columns, x.grad, y.grad, paddle.meshgrid(x, y, indexing="xy")


def case_complex(paddle, make):
    x, y = paddle.to_tensor(make([2], low=0.1)), paddle.to_tensor(make([2]))
    return paddle.complex(x, y), paddle.polar(x, y)


def case_assign(paddle, make):
    data = [
        [1, 2],
        [1.5],
        1,
        1.5,
        True,
        np.array(1, "int64"),
        make([2]),
        [paddle.to_tensor(1.0), paddle.to_tensor(2.0)],
    ]
    x, target = paddle.to_tensor(make([3]), stop_gradient=False), paddle.zeros([3])
    view = target[:2]
    paddle.assign(x, target)
    (target * 2).backward()
    paddle.assign(np.ones(3, "float32"), x)
    return [paddle.assign(item) for item in data], view, x, x.is_leaf, x.grad


def case_random_types(paddle, make):
    x = paddle.to_tensor(make([2, 1], low=0.1, high=0.9, dtype="float64"))
    made = [paddle.rand([2]), paddle.rand(1, 2), paddle.randn([], "float64"), paddle.standard_normal([0, 2])]
    made += [
        paddle.uniform([1], "float64"),
        paddle.normal(shape=[2]),
        paddle.normal(x, 2.0),
        paddle.randint(5),
    ]
    made += [paddle.randint(1, 5, [2], "int32"), paddle.randperm(3), paddle.randperm(3, "float32")]
    made += [paddle.rand_like(x), paddle.randn_like(x), paddle.randint_like(x, 3), paddle.bernoulli(x)]
    made += [paddle.poisson(x), paddle.standard_gamma(x), paddle.binomial(x * 9, x), paddle.multinomial(x)]
    made += [paddle.log_normal(shape=[1]), x.clone().exponential_(), x.clone().cauchy_(), x.clone().random_()]
    return [(item.dtype, item.shape, item.stop_gradient) for item in made]


def case_random_certainties(paddle, make):
    to = paddle.to_tensor
    made = [paddle.randint(4, 5, [2]), paddle.normal(to([1.0, 2.0]), 0.0), paddle.normal(3.0, 0.0, [1])]
    made += [paddle.bernoulli(to([0.5]), 1.0), paddle.multinomial(to([0.0, 2.0]), 2, True)]
    made += [paddle.zeros([2]).normal_(4, 0), paddle.zeros([2]).random_(2, 3), paddle.randperm(5).sort()]
    return made, [outcome(paddle.randint, *bounds) for bounds in ([0], [2, 1], [2, [3]])]


def case_initial_seed(paddle, make):
    paddle.seed(41)
    paddle.rand([2])
    return paddle.random.initial_seed()
