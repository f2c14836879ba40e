"""Calls of `_C_ops` that differ from the ops in model files."""

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import leaves, typed


def case_results_kept_for_backward(paddle, make):
    ops, (x, scale, bias) = paddle._C_ops, leaves(paddle, make, [2, 4, 2, 2], [4], [4])
    ids = typed(paddle, [1, 1], "int32")
    results = [
        ops.layer_norm(x, scale, bias, 1e-5, 2),
        ops.group_norm(x, scale, bias, 1e-5, 2, "NCHW"),
        ops.instance_norm(x, scale, bias, 1e-5),
        ops.huber_loss(scale, bias, 0.5),
        ops.segment_pool(x, ids, "MEAN"),
        ops.send_u_recv(x, ids, ids, "SUM", [0]),
    ]
    inferring = ops.dropout(x, None, 0.25, True, "downgrade_in_infer", 0, False), ops.rrelu(x, 0.1, 0.3, True)
    return with_gradients(paddle, results, x, scale, bias), inferring


def case_arguments(paddle, make):
    ops, x = paddle._C_ops, paddle.to_tensor(make([2, 3]))
    return [
        ops.argmax(x, -1, False, "int32"),
        ops.argmin(x),
        ops.max(x, None, False),
        ops.all(x > 0, 1),
        ops.gelu(x, False, None),
        ops.divide(typed(paddle, [7, -7], "int64"), typed(paddle, [2, 2], "int64")),
        ops.linear(x, x.T, x[0, :2]),
        outcome(ops.scale, x, 2.0, 0.0, "yes"),
    ]


def case_writes(paddle, make):
    ops, place = paddle._C_ops, paddle.CPUPlace()
    x = [paddle.to_tensor(make([2, 3])) for _ in range(7)]
    ops.reshape_(x[0], [3, 2])
    ops.unsqueeze_(x[1], [0])
    ops.transpose_(x[2], [1, 0])
    ops.where_(condition := x[3] > 0, x[3], -x[3])
    ops.full_(x[4], [2], 3.0, paddle.float32, place)
    ops.assign_value_(x[5], [2], paddle.float32, [1.0, 2.0], place)
    ops.assign_out_(x[3], x[6])
    return x, condition


def case_running_statistics(paddle, make):
    x, results = paddle.to_tensor(make([4, 3])), []
    for is_test in (False, True):
        mean, variance = paddle.zeros([3]), paddle.ones([3])
        options = is_test, 0.9, 1e-5, "NCHW", False, False
        results += [paddle._C_ops.batch_norm(x, mean, variance, None, None, *options)[0], mean, variance]
    return results


def case_legacy_slots(paddle, make):
    ops, x, ids = paddle._legacy_C_ops, paddle.to_tensor(make([2, 3, 4])), typed(paddle, [1, 1], "int32")
    results = [
        ops.reshape2(x, None, "shape", [2, 12]),
        ops.reshape2(x, typed(paddle, [2, 12], "int32"), "shape", [4, 6]),
        ops.transpose2(x, "axis", [0, 2, 1]),
        ops.unsqueeze2(x, "axes", [1]),
        ops.flatten_contiguous_range(x, "start_axis", 1, "stop_axis", 2),
        ops.huber_loss(x, x * 3, "delta", 0.5),
        ops.segment_pool(x, ids, "pooltype", "SUM"),
        ops.instance_norm(x, paddle.ones([3]), paddle.ones([3]), "epsilon", 1e-5),
    ]
    gathered = [ops.gather(x, ids, axis, "axis", 1) for axis in (None, typed(paddle, [2], "int32"))]
    return [(len(result), result[0]) for result in results], gathered
