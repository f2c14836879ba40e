import numpy as np

from tests.api.catalog import outcome, parameters_of


def _parts(x):
    """Return what a sparse tensor stores."""
    if not x.is_sparse():
        return x
    index = [x.crows(), x.cols()] if x.is_sparse_csr() else [x.indices()]
    return list(x.shape), [one.numpy() for one in index], x.values(), x.nnz(), x.stop_gradient


def _thinned(paddle, make, shape, sparse_dim):
    data = make(shape, low=0.1, high=0.9)
    data[make(shape[:sparse_dim], low=0, high=1) < 0.6] = 0
    return paddle.to_tensor(data)


def _backward(paddle, function, *inputs):
    inputs = [one.detach() for one in inputs]
    for one in inputs:
        one.stop_gradient = False
    result = function(*inputs)
    if result.is_sparse_csr():
        result.backward()  # Paddle has no gradient for a CSR tensor's to_dense
    else:
        dense = result.to_dense()
        (dense * paddle.arange(dense.size, dtype="float32").cos().reshape(dense.shape)).sum().backward()
    return _parts(result), [
        one.grad.to_dense().numpy() if one.is_sparse() else one.grad.numpy() for one in inputs
    ]


def case_signatures(paddle, make):
    modules = paddle.sparse, paddle.sparse.nn, paddle.sparse.nn.functional
    return [parameters_of(getattr(module, name)) for module in modules for name in sorted(module.__all__)]


def case_conversions(paddle, make):
    x = _thinned(paddle, make, [2, 3, 4], 2)
    made = [
        x.to_sparse_coo(1),
        x.to_sparse_coo(2),
        x.to_sparse_coo(3),
        x.to_sparse_csr(),
        x[0].to_sparse_csr(),
    ]
    described = [
        [one.sparse_dim(), one.dense_dim(), one.is_sparse_coo(), one.is_dense(), one.ndim]
        for one in [*made, x]
    ]
    converted = [made[2].to_sparse_csr(), made[3].to_sparse_coo(3), *(one.to_dense() for one in made)]
    slopes = [
        _backward(paddle, lambda x: x.to_sparse_coo(2), x),
    ]
    return [*map(_parts, made + converted)], described, slopes, outcome(x.to_sparse_coo, 4)


def case_creation(paddle, make):
    coo, csr = paddle.sparse.sparse_coo_tensor, paddle.sparse.sparse_csr_tensor
    repeated = coo([[1, 0, 1, 0], [2, 1, 2, 0]], [1.0, 2, 3, -4], [2, 3])
    made = [
        repeated,
        repeated.coalesce(),
        coo(np.array([[1, 0]], "int32"), [[1, 2], [3, 4]], dtype="float64"),
    ]
    made += [
        csr([0, 1, 2], [3, 1], [1.0, 2]),
        csr([0, 1, 2, 0, 0, 1], [3, 1, 0], [1.0, 2, 3], stop_gradient=False),
    ]
    values = paddle.to_tensor([2.0, 3])
    (coo([[2, 0]], values, stop_gradient=False).to_dense() * paddle.to_tensor([1.0, 2, 3])).sum().backward()
    refused = [
        outcome(coo, *args) for args in (([[3]], [1.0], [2]), ([[1.0]], [1.0]), ([1], [1.0]), ([[1]], [1, 2]))
    ]
    refused += [outcome(csr, crows, [3, 1], [1.0, 2], [2, 4]) for crows in ([0, 1, 3], [0, 2])]
    return [*map(_parts, made)], values.grad, refused, str(repeated), str(made[3]), repeated.is_coalesced()


def case_elementwise(paddle, make):
    S, x = paddle.sparse, _thinned(paddle, make, [3, 4], 2)
    names = "sin tan asin atan sinh tanh asinh atanh sqrt square log1p abs neg expm1 deg2rad rad2deg"
    functions = [getattr(S, name) for name in names.split()]
    functions += [
        lambda x: S.pow(x, 3),
        lambda x: S.multiply(x, 2.0),
        lambda x: S.divide(x, 4.0),
        S.nn.ReLU6(),
    ]
    functions += [lambda x: S.nn.LeakyReLU(0.2)(S.neg(x)), S.nn.ReLU(), S.nn.Softmax()]
    results = [
        _backward(paddle, function, one)
        for function in functions
        for one in (x.to_sparse_coo(2), x.to_sparse_csr())
    ]
    return results, _parts(S.cast(x.to_sparse_coo(2), "int32", "float64")), _parts(S.isnan(x.to_sparse_csr()))


def case_two_tensors(paddle, make):
    S, x, y = paddle.sparse, _thinned(paddle, make, [3, 4], 2), _thinned(paddle, make, [3, 4], 2)
    results = []
    for pair in ((x.to_sparse_coo(2), y.to_sparse_coo(2)), (x.to_sparse_csr(), y.to_sparse_csr())):
        results += [_backward(paddle, S.add, *pair)]
        results += [_parts(function(*pair)) for function in (S.subtract, S.multiply)]
        results += [_parts(S.divide(*pair)), _parts(S.mask_as(x, pair[1])), S.is_same_shape(x, pair[0])]
    return results, _parts(S.add(x.to_sparse_coo(1), paddle.to_tensor([1.0, 2, 3, 4])))


def case_shapes(paddle, make):
    S, x = paddle.sparse, _thinned(paddle, make, [2, 3, 4], 3)
    functions = [
        lambda x: S.transpose(x, [1, 0, 2]),
        lambda x: S.reshape(x, [-1, 8]),
        lambda x: S.slice(x, [1, -1], [1, -3], [9, 3]),
    ]
    results = [_backward(paddle, function, x.to_sparse_coo(3)) for function in functions]
    results += [_parts(function(x.to_sparse_csr())) for function in functions]
    options = [(None, False), (None, True), (0, False), (1, True), (2, False), (-1, True)]
    sums = [S.sum(x.to_sparse_coo(rank), axis, keepdim=keeps) for rank in (2, 3) for axis, keeps in options]
    sums += [S.sum(x.to_sparse_csr()), S.sum(x.to_sparse_csr(), -1, keepdim=True)]
    return results, [one.to_dense() for one in sums]


def case_windows(paddle, make):
    F = paddle.sparse.nn.functional
    volumes, images = (
        _thinned(paddle, make, [2, 3, 4, 5, 2], 4).to_sparse_coo(4),
        _thinned(paddle, make, [2, 4, 5, 2], 3).to_sparse_coo(3),
    )
    weight, bias = paddle.to_tensor(make([3, 1, 3, 2, 3])), paddle.to_tensor(make([3]))
    return (
        _backward(
            paddle, lambda x, weight: F.conv3d(x, weight, stride=[1, 2, 2], padding=1), volumes, weight
        ),
        _backward(paddle, F.subm_conv3d, volumes, weight),
        _parts(F.conv3d(volumes, weight, bias, dilation=[1, 1, 2])),
        _parts(F.conv2d(images, weight[:, 0], bias, 2, 1)),
        _parts(F.subm_conv2d(images, weight[:, 0], bias)),
        _backward(paddle, lambda x: F.max_pool3d(x, [2, 3, 3], 2, [0, 1, 1]), volumes),
        _parts(paddle.sparse.nn.MaxPool3D(2)(volumes)),
    )


def case_layers(paddle, make):
    nn, x = paddle.sparse.nn, _thinned(paddle, make, [2, 3, 3, 3, 2], 4).to_sparse_coo(4)
    layers = [
        nn.Conv3D(2, 4, 3, 2, 1),
        nn.SubmConv3D(2, 4, 3, bias_attr=False),
        nn.Conv2D(2, 4, 3),
        nn.BatchNorm(2),
    ]
    shapes = [{name: list(one.shape) for name, one in layer.state_dict().items()} for layer in layers]
    norm = layers[-1]
    trained = norm(x)
    fixed = nn.BatchNorm(2)
    fixed.set_state_dict(norm.state_dict())
    fixed.eval()
    return (
        shapes,
        [*map(str, layers)],
        _parts(trained),
        _parts(fixed(x)),
        norm._mean.numpy(),
        outcome(nn.Conv3D, 2, 2, 1, groups=2),
    )
