from tests.api.catalog import outcome, parameters_of
from tests.api.gradients import with_gradients
from tests.api.operands import leaves, typed

REDUCTIONS = ("sum", "mean", "max", "min")


def case_signatures(paddle, make):
    return [parameters_of(getattr(paddle.geometric, name)) for name in sorted(paddle.geometric.__all__)]


def case_segments(paddle, make):
    (x,), ids = leaves(paddle, make, [5, 2]), typed(paddle, [0, 0, 2, 2, 3], "int32")
    tied = paddle.to_tensor([1.0, 1, 3, 3, 3], stop_gradient=False)
    functions = [getattr(paddle.geometric, f"segment_{name}") for name in REDUCTIONS]
    results = [function(data, ids) for function in functions for data in (x, tied)]
    return with_gradients(paddle, results, x, tied), [function(ids * 3 + 1, ids) for function in functions]


def case_messages(paddle, make):
    G, (x, y, z) = paddle.geometric, leaves(paddle, make, [4, 2, 3], [5, 3], [4, 2, 1], low=0.5)
    edges = typed(paddle, [0, 1, 2, 0, 3], "int64"), typed(paddle, [1, 2, 1, 0, 1], "int64")
    results = [G.send_u_recv(x, *edges, name) for name in REDUCTIONS]
    for message, name in zip(("add", "sub", "mul", "div"), REDUCTIONS, strict=True):
        results += [G.send_ue_recv(x, y, *edges, message, name), G.send_uv(x, z, *edges, message)]
    sizes = (3, 0, paddle.to_tensor(6), -1)
    sized = [
        [G.send_u_recv(x, *edges, out_size=size), G.send_ue_recv(x, y, *edges, out_size=size)]
        for size in sizes
    ]
    flat = G.send_uv(y[:, 0], y[:, 1], *edges), G.send_ue_recv(y[:, 0], y[:, 1], *edges)
    refused = [outcome(G.send_u_recv, x, *edges, "SUM"), outcome(G.send_uv, x, x, *edges, "pow")]
    return (
        with_gradients(paddle, results, x, y, z),
        sized,
        flat,
        refused,
        outcome(G.send_ue_recv, x, x, *edges),
    )


def case_messages_divided_by_zero(paddle, make):
    x, y = typed(paddle, [[0, 2], [3, 0]], "float32"), typed(paddle, [[0, 0], [2, 0]], "float32")
    edges = typed(paddle, [0, 1], "int64"), typed(paddle, [0, 1], "int64")
    return paddle.geometric.send_uv(x, y, *edges, "div"), paddle.geometric.send_ue_recv(x, y, *edges, "div")


def case_reindexing(paddle, make):
    x, found = typed(paddle, [5, 1, 2], "int64"), typed(paddle, [8, 9, 5, 4, 9, 6, 1], "int64")
    counts = typed(paddle, [2, 3, 2], "int32"), typed(paddle, [0, 1, 1], "int32")
    return (
        paddle.geometric.reindex_graph(x.astype("int32"), found.astype("int32"), counts[0]),
        paddle.geometric.reindex_heter_graph(x, [found, found[1:3] + 2], counts),
    )


def case_all_neighbours(paddle, make):
    row, colptr, nodes = (typed(paddle, one, "int64") for one in ([3, 7, 0, 9, 1], [0, 2, 3, 5], [2, 0]))
    return (
        paddle.geometric.sample_neighbors(row, colptr, nodes, 5),
        paddle.geometric.weighted_sample_neighbors(row, colptr, paddle.ones([5]), nodes, 2),
        outcome(paddle.geometric.sample_neighbors, row, colptr, nodes, return_eids=True),
    )
