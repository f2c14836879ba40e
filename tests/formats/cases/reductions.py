import numpy as np

from tests.formats.programs import DECLARED_1D, Case, one, op, sequence
from yuloh._engine.formats.program_writer import Typed, Variable


def reductions(make):
    x, flags = make([2, 3, 4]), make.bools([2, 3, 2])
    for name in ("sum", "mean", "max", "min", "prod", "amax", "amin", "all", "any"):
        inputs = {"X": flags if name in ("all", "any") else x}
        yield one(f"reduce_{name}", "first_axis_by_default", inputs)
        yield one(f"reduce_{name}", "kept", inputs, dim=[-1, 1], keep_dim=True)
        yield one(
            f"reduce_{name}", "everything", inputs, dim=[] if name.startswith("am") else [1], reduce_all=True
        )
    yield one("reduce_sum", "no_axes", {"X": x}, dim=[])
    yield one("reduce_sum", "out_dtype", {"X": flags}, in_dtype=0, out_dtype=3)
    yield one("reduce_sum", "int32", {"X": make.integers([2, 3], 0, 9, "int32")})
    yield one("reduce_sum", "keeps_lod", {"X": sequence(x, [[0, 1, 2]])}, dim=[1]).expecting(
        sequence(x.sum(1), [[0, 1, 2]]), reason="Paddle 3 loses the LoD that 1.x models rely on"
    )
    yield Case(
        "reduce_sum-variable_axis",
        op("reduce_sum", {"X": x}, dim=Typed("var", "axis")),
        feeds={"axis": np.array([2])},
    )
    old = one("reduce_max", "declared_1d", {"X": x}, reduce_all=True).declaring(Variable("Out", [1]))
    yield old.expecting(x.max()[None], reason=DECLARED_1D)
    yield one("mean", "everything", {"X": x})
    yield one("logsumexp", "axis", {"X": x}, axis=[1], keepdim=True)
    yield one("logsumexp", "everything", {"X": x}, axis=[0], reduce_all=True)
    yield one("dist", "l2", {"X": x, "Y": make([4])})
    yield one("cumsum", "defaults", {"X": x})
    yield one("cumsum", "reversed", {"X": x}, axis=1, exclusive=True, reverse=True)
    yield one("cumsum", "flat_int32", {"X": make.integers([2, 3], 0, 9, "int32")}, flatten=True)
    yield one("cumprod", "axis", {"X": x}, dim=1)
    yield one("logcumsumexp", "axis", {"X": x}, axis=1)


def orderings(make):
    x, ids = make([2, 3, 5]), make.values([3, 1, 3, 0, 1, 1], "int64")
    for name in ("arg_max", "arg_min"):
        yield one(name, "axis", {"X": x}, axis=np.int64(1))
        yield one(name, "kept_int32", {"X": x}, axis=np.int64(-1), keepdims=True, dtype=2)
        yield one(name, "flat", {"X": x}, axis=np.int64(0), flatten=True)
    yield one("arg_max", "no_dtype", {"X": x}, axis=np.int64(1), dtype=-1)
    yield one("argsort", "defaults", {"X": x}, "Out Indices")
    yield one("argsort", "descending", {"X": x}, "Out Indices", axis=1, descending=True)
    yield one("top_k", "lod", {"X": sequence(x, [[0, 2]])}, "Out Indices", k=2)
    yield one("top_k", "tensor", {"X": x, "K": make.values([3], "int32")}, "Out Indices")
    yield one("top_k_v2", "smallest", {"X": x}, "Out Indices", k=2, axis=1, largest=False)
    yield one("top_k_v2", "tensor", {"X": x, "K": make.values([3], "int32")}, "Out Indices")
    yield one("kthvalue", "second", {"X": x}, "Out Indices", k=2)
    yield one("mode", "most_common", {"X": ids[None]}, "Out Indices")
    yield one("searchsorted", "right", {"SortedSequence": np.sort(ids), "Values": ids}, right=True)
    yield one("bincount", "minimum", {"X": ids}, minlength=6)
    everything = {"return_index": True, "return_inverse": True, "return_counts": True}
    yield one("unique", "sorted", {"X": ids}, "Out Indices Index Counts", is_sorted=True, **everything)
    yield one("unique", "rows", {"X": ids.reshape(3, 2)[[1, 0, 1]]}, "Out ~Index", is_sorted=True, axis=[0])
    yield one("unique", "first_seen_order", {"X": ids}, "Out Index", dtype=2)
    yield one(
        "unique_consecutive",
        "runs",
        {"X": ids},
        "Out Index Counts",
        return_inverse=True,
        return_counts=True,
        dtype=3,
    )


def groupings(make):
    x, ids = make([4, 3]), make.values([0, 0, 1, 3], "int64")
    yield one("cummax", "rows", {"x": x}, "out indices", axis=0)
    yield one("cummin", "columns", {"x": x}, "out indices").on_paddle_2()
    yield one("histogram", "bounded", {"X": x}, bins=4, min=-1, max=2).on_paddle_2()
    yield one("nanmedian", "rows", {"X": x}, "Out ~MedianIndex", axis=[1], keepdim=False).on_paddle_2()
    yield one("segment_pool", "max", {"X": x, "SegmentIds": ids}, "Out ~SummedIds", pooltype="MAX")
    edges = {"X": x, "Src_index": ids, "Dst_index": ids[::-1].copy()}
    yield one("graph_send_recv", "mean", edges, "Out ~Dst_count", reduce_op="MEAN").on_paddle_2()


def cases(make):
    for group in (reductions, orderings, groupings):
        yield from group(make)
