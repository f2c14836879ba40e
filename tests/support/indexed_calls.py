"""Public calls that read an index, label or length from a tensor, with the range that each accepts.

Every call takes floats `x` of shape [n, SIZE], and n int64 `ids`.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import yuloh as paddle
from yuloh import geometric
from yuloh.incubate.nn import functional as fused
from yuloh.nn import functional as F

SIZE = 5
SMALL, LARGE = 6, 16_400


class Call(NamedTuple):
    function: Callable
    low: int = 0
    end: int = SIZE
    large: int = LARGE

    def inputs(self, count):
        random = np.random.RandomState(count)
        x = random.uniform(0.1, 0.9, (count, SIZE)).astype(np.float32)
        return x, random.randint(self.low, self.end, count, np.int64)

    def strays(self, ids):
        """Yield ids with one bad value, and the error's pattern. The last is valid in its low 32 bits."""
        for value in (self.end, self.low - 1, 2**32 + self.end - 1):
            bad = ids.copy()
            bad[-2] = value
            yield bad, rf"(?<![-\d]){re.escape(str(value))}\b.*\b{self.end}\b"


def either_end(function, **options):
    return Call(function, -SIZE, **options)


def table(x):
    return x[:SIZE]


def column(ids):
    return ids.unsqueeze(1)


def filled(like, value):
    return paddle.full_like(like, value)


def written(x, index, value):
    x = x.clone()
    x[index] = value
    return x


def steps(x):
    """Return a sequence of four steps for each row, batch first."""
    return paddle.stack([x, x * 2, x * 3, x * 4], 1)


def ctc(x, labels, lengths, label_lengths):
    return F.ctc_loss(steps(x).transpose([1, 0, 2]), labels, lengths, label_lengths, SIZE - 1, "none")


def transducer(x, labels, lengths, label_lengths):
    logs = F.log_softmax(steps(x).reshape([-1, 2, 2, SIZE]))
    return F.rnnt_loss(logs, column(labels), lengths, label_lengths, reduction="none")


def recurrent(x, ids):
    weights = [paddle.full(shape, 0.1) for shape in ([6, SIZE], [6, 2], [6], [6])]
    state, x = paddle.zeros_like(x[:, :2]).unsqueeze(0), steps(x).transpose([1, 0, 2])
    return paddle._C_ops.rnn(x, [state], weights, ids, None, 0.0, False, SIZE, 2, 1, "GRU", 0, False)[0]


def rotated(x, ids):
    q, angles = x[:, :4].reshape([1, -1, 1, 4]), table(x)[:, :4]
    return fused.fused_rotary_position_embedding(q, sin=angles, cos=angles, position_ids=ids.unsqueeze(0))[0]


def attended(x, lengths, key_lengths):
    q = steps(x).unsqueeze(1)
    return fused.variable_length_memory_efficient_attention(q, q, q, lengths, key_lengths)


def adaptive(x, ids):
    return F.adaptive_log_softmax_with_loss(x, ids, table(x)[:, :4], [[table(x), table(x)[:, :2]]], [3, 5])[0]


def unpooled(x, ids):
    return F.max_unpool1d(x[:, None, :1], ids.reshape([-1, 1, 1]), SIZE)


CALLS = {
    "x[ids]": either_end(lambda x, ids: table(x)[ids]),
    "x[:, ids]": either_end(lambda x, ids: x[:2, ids]),
    "x[rows, ids]": either_end(lambda x, ids: x[filled(ids, 1), ids]),
    "x[ids, columns]": either_end(lambda x, ids: table(x)[ids, filled(ids, 1)]),
    "x[id]": either_end(lambda x, ids: x[:, ids[-2]]),
    "x[ids] = v": either_end(lambda x, ids: written(table(x), ids, 2.0)),
    "x[rows, ids] = v": either_end(lambda x, ids: written(x, (filled(ids, 1), ids), 2.0)),
    "x[id] = v": either_end(lambda x, ids: written(x, (slice(None), ids[-2]), 2.0)),
    "gather": either_end(lambda x, ids: paddle.gather(table(x), ids)),
    "gather of integers": either_end(lambda x, ids: paddle.gather(ids[:SIZE] * 0 + 1, ids) * x[:, 0]),
    "index_select": either_end(lambda x, ids: paddle.index_select(x[:2], ids, 1)),
    "gather_nd": either_end(lambda x, ids: paddle.gather_nd(x, paddle.stack([filled(ids, 1), ids], 1))),
    "take": either_end(lambda x, ids: paddle.take(x[0], ids)),
    "take_along_axis": either_end(lambda x, ids: paddle.take_along_axis(x, column(ids), 1)),
    "index_sample": Call(lambda x, ids: paddle.index_sample(x, column(ids))),
    "multiplex": Call(lambda x, ids: paddle.multiplex([x, -x, x, -x, x], column(ids))),
    "scatter": either_end(lambda x, ids: paddle.scatter(table(x), ids, filled(x, 2))),
    "scatter, adding": either_end(lambda x, ids: paddle.scatter(table(x), ids, x, overwrite=False)),
    "scatter_nd_add": either_end(
        lambda x, ids: paddle.scatter_nd_add(x, paddle.stack([filled(ids, 1), ids], 1), x[:, 0])
    ),
    "index_add": either_end(lambda x, ids: paddle.index_add(table(x), ids, 0, x)),
    "index_fill": either_end(lambda x, ids: paddle.index_fill(x, ids, 1, 2.0)),
    "index_put": either_end(lambda x, ids: paddle.index_put(x, [filled(ids, 1), ids], x[0, :1], True)),
    "put_along_axis": either_end(lambda x, ids: paddle.put_along_axis(x, column(ids), x[:, :1], 1, "add")),
    "embedding": Call(lambda x, ids: F.embedding(ids, table(x))),
    "embedding with padding": Call(
        lambda x, ids: F.embedding(ids, table(x).reshape([SIZE, SIZE]), padding_idx=-1)
    ),
    "one_hot": Call(lambda x, ids: F.one_hot(ids, SIZE) * x),
    "shard_index": Call(lambda x, ids: paddle.shard_index(column(ids), SIZE, 2, 0) * x),
    "max_unpool1d": Call(unpooled),
    "cross_entropy": Call(F.cross_entropy),
    "cross_entropy of rows": Call(lambda x, ids: F.cross_entropy(x, ids, reduction="none")),
    "cross_entropy with weights": Call(lambda x, ids: F.cross_entropy(x, ids, x[0].detach())),
    "cross_entropy, smoothed": Call(lambda x, ids: F.cross_entropy(x, ids, label_smoothing=0.1)),
    "margin_cross_entropy": Call(lambda x, ids: F.margin_cross_entropy(x, ids, scale=2.0)),
    "nll_loss": Call(F.nll_loss),
    "dice_loss": Call(lambda x, ids: F.dice_loss(x, column(ids))),
    "multi_margin_loss": Call(F.multi_margin_loss),
    "multi_label_margin_loss": Call(
        lambda x, ids: F.multi_label_margin_loss(x, column(ids).tile([1, SIZE])), low=-1
    ),
    "hsigmoid_loss": Call(lambda x, ids: F.hsigmoid_loss(x, ids, SIZE, table(x))),
    "adaptive_log_softmax_with_loss": Call(adaptive),
    "ctc_loss labels": Call(lambda x, ids: ctc(x, column(ids), filled(ids, 4), filled(ids, 1))),
    "ctc_loss lengths": Call(lambda x, ids: ctc(x, filled(column(ids), 1), ids, filled(ids, 1))),
    "ctc_loss label lengths": Call(lambda x, ids: ctc(x, filled(column(ids), 1), filled(ids, 4), ids), end=2),
    "rnnt_loss labels": Call(lambda x, ids: transducer(x, ids, filled(ids, 2), filled(ids, 1)), large=900),
    "rnn lengths": Call(recurrent),
    "rotary positions": Call(rotated),
    "attention lengths": Call(lambda x, ids: attended(x, ids, filled(ids, 4)), large=900),
    "attention key lengths": Call(lambda x, ids: attended(x, filled(ids, 4), ids), large=900),
    "moe_combine": Call(lambda x, ids: fused.moe_combine(table(x), x[:, :1], ids)),
    "send_u_recv sources": Call(lambda x, ids: geometric.send_u_recv(table(x), ids, filled(ids, 1))),
    "send_u_recv targets": Call(lambda x, ids: geometric.send_u_recv(table(x), filled(ids, 1), ids)),
    "send_ue_recv": Call(lambda x, ids: geometric.send_ue_recv(table(x), x, ids, filled(ids, 1))),
    "send_uv": Call(lambda x, ids: geometric.send_uv(table(x), table(x), filled(ids, 1), ids)),
}
