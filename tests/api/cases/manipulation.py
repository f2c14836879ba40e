from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves


def case_shapes(paddle, make):
    (x,) = leaves(paddle, make, [2, 1, 6])
    three = paddle.to_tensor(3)
    results = [
        x.reshape([0, -1]),
        x.reshape(3, 4),
        x.reshape([three, -1]),
        x.reshape(paddle.to_tensor([6, 2])),
    ]
    results += [x.flatten(), x.flatten(start_dim=1), x.ravel(), x.unflatten(-1, [2, -1]), x.squeeze()]
    results += [x.squeeze([0, 1]), x.unsqueeze([0, -1]), x.view([4, 3]), x.view_as(paddle.zeros([12]))]
    return with_gradients(paddle, results, x), x.detach().view("int32"), outcome(x.reshape, [5, -1])


def case_at_least(paddle, make):
    tensors = [paddle.to_tensor(make([2] * rank)) for rank in range(4)]
    raisers = paddle.atleast_1d, paddle.atleast_2d, paddle.atleast_3d
    return [raiser(*tensors) for raiser in raisers], paddle.atleast_2d(1.5), paddle.atleast_1d(tensors)


def case_orders(paddle, make):
    (x,) = leaves(paddle, make, [2, 3, 2])
    results = [x.transpose([2, 0, 1]), x.transpose(0, -2), x.swapaxes(axis0=1, axis1=2), x.permute(1, 2, 0)]
    results += [x.moveaxis([0, 1], [-1, 0]), x.matrix_transpose(), x.flatten(1).t(), x.flip([0, -1])]
    results += [x.roll(2), x.roll([1, -1], [0, 1]), *(x.rot90(turns, [2, 1]) for turns in (-1, 1, 2, 4))]
    refused = outcome(x.t), outcome(x.moveaxis, [0, 1], [1, 1]), outcome(x.rot90, 1, [0, 0])
    return with_gradients(paddle, results, x), x.detach().transpose([1, 0]), refused


def case_reshaping_in_place(paddle, make):
    (leaf,) = leaves(paddle, make, [2, 3])
    x = leaf * 2
    same = x.reshape_([3, 2]).unsqueeze_(0).squeeze_().reshape_([1, 3, 2]).flatten_(0, 1) is x
    plain = paddle.to_tensor(make([2, 3]))
    plain.transpose_([1, 0])
    return same, with_gradients(paddle, [x], leaf), plain.shape, plain.t_(), outcome(leaf.reshape_, [6])


def case_what_aliases(paddle, make):
    takers = [
        lambda x: x.reshape([3, 2]),
        lambda x: x.t(),
        lambda x: x.moveaxis(0, 1),
        lambda x: x.unbind()[1],
        lambda x: x.narrow(1, 1, 1),
        lambda x: x.tensor_split(2)[0],
        lambda x: x.split(2)[0],
        lambda x: x.expand([2, 3]),
        lambda x: x.flip(0),
    ]
    sources = [paddle.ones([2, 3]) for _ in takers]
    for take, source in zip(takers, sources, strict=True):
        take(source).scale_(2.0)
    return sources


def case_joining(paddle, make):
    x, y, row = leaves(paddle, make, [2, 3], [2, 3], [3])
    results = [paddle.concat([x, y], paddle.to_tensor(1)), paddle.cat(tensors=(x, y), dim=0)]
    results += [paddle.stack([x, y], -1), paddle.block_diag([x, row, y])]
    stackers = paddle.hstack, paddle.vstack, paddle.dstack, paddle.column_stack
    results += [stacker(parts) for stacker in stackers for parts in ([x, y], [row, row * 2])]
    return with_gradients(paddle, results, x, y, row), outcome(paddle.concat, []), outcome(paddle.stack, x)


def case_cutting(paddle, make):
    (x,) = leaves(paddle, make, [2, 5, 2])
    results = [*x.split(2), *x.split([paddle.to_tensor(1), -1], 1), *x.chunk(2, dim=-1), *x.unbind(2)]
    results += [*x.split_with_sizes([2, 3], 1), *x.tensor_split(3, 1), *x.hsplit([1, -1])]
    results += [*x.vsplit(2), *x.dsplit([1])]
    return with_gradients(paddle, results, x), x.unstack(), outcome(x.split, 2, 1), outcome(x.tensor_split, 0)


def case_repeating(paddle, make):
    x, row = leaves(paddle, make, [2, 1], [3])
    counts = paddle.to_tensor([2, 0, 1])
    results = [x.expand([2, -1, 3]), x.expand(2, 2), row.broadcast_to(paddle.to_tensor([2, 3])), x.tile([2])]
    results += [
        x.expand_as(paddle.zeros([2, 4])),
        x.repeat(2, 1, 2),
        paddle.add_n(paddle.broadcast_tensors([x, row])),
    ]
    results += [x.repeat_interleave(2), x.repeat_interleave(2, 1), row.repeat_interleave(counts)]
    results += [paddle.cartesian_prod([row, row * 2]), row.combinations(), row.combinations(2, True)]
    return (
        with_gradients(paddle, results, x, row),
        counts.vander(),
        counts.vander(2, True),
        counts.combinations(4),
    )


def case_slicing(paddle, make):
    (x,) = leaves(paddle, make, [3, 4])
    results = [x.slice([0, 1], [paddle.to_tensor(1), -3], [9, -1]), x.strided_slice([1], [0], [4], [2])]
    results += [x.narrow(1, -3, 2), paddle.crop(x, [2, -1], [1, 1]), x.diagonal(1), x.unfold(1, 2, 2)]
    return with_gradients(paddle, results, x), x.detach().as_strided([2, 2], [1, 4], 4)


def case_replacing_slices(paddle, make):
    x, row = leaves(paddle, make, [3, 4], [3])
    results = [x.select_scatter(row, 1, -2), x.slice_scatter(row.unsqueeze(1), [1], [0], [4], [2])]
    plain = x.detach().clone()
    diagonals = plain.diagonal_scatter(row.detach(), 1), plain.fill_diagonal_tensor_(row.detach())
    return with_gradients(paddle, results, x, row), diagonals, outcome(x.select_scatter, row, 0, 0)


def case_fill_diagonal(paddle, make):
    tall = [paddle.zeros([7, 2]).fill_diagonal_(2.0, wrap=wrap) for wrap in (False, True)]
    return tall, paddle.zeros([2, 2, 2]).fill_diagonal_(1.0), paddle.zeros([3, 3]).fill_diagonal_(1.0, -1).mT


def case_gathering(paddle, make):
    (x,) = leaves(paddle, make, [3, 4])
    rows, grid = paddle.to_tensor([2, 0, 2]), paddle.to_tensor([[1, 0], [2, 2]])
    results = [x.gather(rows), x.gather(rows, paddle.to_tensor(1)), x.gather(1, grid), x.gather_nd(grid)]
    results += [x.index_select(rows, dim=1), x.index_sample(rows.unsqueeze(1)), x.take(grid - 2)]
    results += [x.take(grid * 9 - 3, mode) for mode in ("wrap", "clip")]
    results += [x.take_along_axis(grid[:1], 1), x.take_along_axis(grid, 1, broadcast=False)]
    choices = paddle.to_tensor([[1], [0], [1]], "int32")
    return (
        with_gradients(paddle, results, x),
        paddle.multiplex([x, -x], choices),
        grid.reshape([4, 1]).shard_index(4, 2, 1),
    )


def case_scattering_rows(paddle, make):
    x, updates = leaves(paddle, make, [3, 2], [2, 2])
    rows, twice = paddle.to_tensor([2, 0]), paddle.to_tensor([[1], [1]])
    results = [
        x.scatter(rows, updates),
        x.scatter_nd_add(twice, updates),
        paddle.scatter_nd(twice, updates, [3, 2]),
    ]
    results += [
        x.index_add(rows, 0, updates, alpha=2),
        x.index_add(0, rows, updates),
        x.index_fill(rows, 0, 7),
    ]
    results += [x.index_add(dim=0, index=rows, source=updates), x.index_put((rows,), updates, True)]
    summed = x.detach().scatter(twice.flatten(), updates.detach(), overwrite=False)
    return with_gradients(paddle, results, x, updates), summed


def case_scattering_elements(paddle, make):
    x, values = (paddle.to_tensor(make(shape)) for shape in ([3, 4], [2, 2]))
    index = paddle.to_tensor([[1, 1], [3, 0]])
    ways = ("sum", "prod", "mean", "amax", "amin")
    return (
        [x.scatter_reduce(1, index, values, way, include_self=own) for way in ways for own in (True, False)],
        x.scatter(1, index, values, "add"),
        x.scatter(dim=1, index=index, value=2.0),
        x.scatter_add(1, index, values),
        x.put_along_axis(index[1:], 9.0, 1),
        x.put_along_axis(index[1:], values[:1], 1, "mul"),
        x.put_along_axis(paddle.to_tensor([[0, 0, 1, 1, 2]]), 1.0, 1, "add"),
        x.clone().put_along_axis_(index[1:], 9.0, 1),
    )


def case_masks(paddle, make):
    x, values, number = leaves(paddle, make, [2, 3], [5], [])
    mask = paddle.to_tensor([True, False, True])
    results = [x.masked_fill(mask, 2), x.masked_fill(mask, number), x.masked_scatter(mask, values)]
    return with_gradients(paddle, results, x, values), paddle.arange(3).masked_fill(mask, 2.5)
