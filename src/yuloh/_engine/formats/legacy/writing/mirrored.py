"""The forms that are the reader's renamings, read backwards."""

from __future__ import annotations

import inspect
from typing import Any

from ....base.dtypes import FLOAT32, INT32
from ....ir import Node
from ....ir.schema import Kind
from ...program_writer import Typed
from ...type_codes import code_of
from ..table import RENAMINGS, REQUIRED, Computed, DTypeCode, Renaming
from .forms import FORMS, Spelling, constant, is_computed, require, require_defaults
from .sequences import give_lod, with_lod


def mirror(
    *names: str,
    more: str = "",
    lacks: str = "",
    wide: str = "",
    named: str = "",
    int32: str = "",
    **fixed: Any,
) -> None:
    """Spell the op that each of these legacy ops is read as.

    `more` lists further output slots, as for `Spelling.emit`. The rest list attributes: those that Paddle 2.6
    `lacks`, those that are 64 bits `wide`, and those that may be `named` variables. `fixed` adds attributes.
    `int32` lists the inputs that must be vectors of that dtype.
    """

    def declare(name: str, renaming: Renaming) -> None:
        def spell(spelling: Spelling) -> None:
            node = spelling.node
            parameters = iter(node.args)
            inputs = {slot.rstrip("?*[]"): node.args[next(parameters)] for slot in renaming.inputs}
            require(
                all(inputs[slot] is not None for slot in renaming.inputs if slot in inputs),
                "with an input left out",
            )
            inputs |= {slot: spelling.vector(inputs[slot]) for slot in int32.split()}
            rest, attrs = list(parameters), dict(fixed)
            for slot in reversed(renaming.lods):
                lod = node.args[rest.pop()]
                if all(inputs.get(padded) is None for padded in _PADDED.get(name, ())):
                    inputs[slot] = with_lod(spelling, inputs[slot], lod, needed=True)
            for attribute, default in renaming.attributes.items():
                parameter = attribute if renaming.by_name else rest[0]
                rest.remove(parameter)
                value = node.args[parameter]
                if attribute in lacks.split():
                    require(value == default, f"with {parameter}={value!r}")
                elif is_computed(value) and attribute in named.split():
                    is_list = node.op.parameters[parameter].kind is Kind.INT_ARRAY
                    attrs[attribute] = spelling.items(value) if is_list else spelling.vector(value)
                else:
                    if isinstance(default, Computed):
                        given, value = _as_inputs(spelling, parameter, default)
                        inputs, default = inputs | given, default.default
                    attrs[attribute] = _typed(node, parameter, value, default, attribute in wide.split())
            require_defaults(node, set(rest) - _HARMLESS)
            outputs = " ".join([*renaming.outputs, more])
            spelling.emit(name, inputs, outputs, **attrs)
            if node.op.output_names[-1] == "out_lod":
                give_lod(spelling)

        FORMS.declare(renaming.target, spell)

    for name in names:
        declare(name, RENAMINGS[name])


# With these inputs an op takes a padded batch, and reads no LoD.
_PADDED = {"crf_decoding": ("Length",), "ctc_align": ("InputLength",)}
# These change no result that a form gives.
_HARMLESS = {"sparse", "is_test", "window_size"}


def _as_inputs(spelling: Spelling, parameter: str, computed: Computed) -> tuple[dict[str, Any], Any]:
    value, slots = spelling.node.args[parameter], computed.slots
    if spelling.node.op.parameters[parameter].kind is not Kind.INT_ARRAY:
        if not is_computed(value):
            return {}, value
        is_whole = isinstance(computed.default, int)
        return spelling.scalar(value, slots[0], INT32 if is_whole else FLOAT32, computed.default)
    tensor_slot = next((slot for slot in slots if slot[-1] != "*"), None)
    return spelling.int_array(
        value, tensor_slot, next((slot[:-1] for slot in slots if slot[-1] == "*"), None)
    )


def _typed(node: Node, parameter: str, value: Any, default: Any, is_wide: bool) -> Any:
    """An attribute has the type of its legacy default or, failing that, of the op's parameter."""
    if isinstance(default, DTypeCode):
        return -1 if value is None else code_of(value)
    value = constant(parameter, default if value is None and default is not REQUIRED else value)
    if isinstance(value, str):
        return value
    annotation = str(inspect.signature(node.op.function).parameters[parameter].annotation)
    if default is not REQUIRED and not isinstance(default, tuple):
        annotation = type(default).__name__
    number = bool if "bool" in annotation else float if "float" in annotation else int
    field = {bool: "bool", float: "float32", int: "int64" if is_wide else "int32"}[number]
    if isinstance(value, tuple | list):
        return Typed(f"{field}s", [*map(number, value)])
    require(
        not isinstance(value, complex) and (number is not int or value == int(value)),
        f"with {parameter}={value}",
    )
    return Typed(field, number(value))


# Functions of one element
mirror(
    "abs", "acos", "acosh", "angle", "asin", "asinh", "atan", "atanh", "bitwise_not", "ceil", "conj", "cos"
)
mirror("cosh", "digamma", "erf", "erfinv", "exp", "expm1", "floor", "imag", "lgamma", "log", "log10", "log1p")
mirror("log2", "logical_not", "logsigmoid", "real", "reciprocal", "relu", "rsqrt", "sigmoid", "sign", "silu")
mirror("sin", "sinh", "softsign", "sqrt", "square", "tan", "tanh", "tanh_shrink", "trunc", "i0", "i0e", "i1")
mirror("i1e", "brelu", "celu", "elu", "gelu", "hard_sigmoid", "leaky_relu", "logit", "mish")
mirror("isfinite_v2", "isinf_v2", "isnan_v2", "log_softmax", "maxout", "prelu", "selu", "softmax", "softplus")
mirror("stanh", "as_complex", "as_real")
mirror("thresholded_relu", lacks="value")

# Arithmetic and linear algebra
mirror("logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or", "bitwise_xor", "complex")
mirror("equal_all", "bmm", "cholesky", "determinant", "matrix_power", "slogdeterminant", "solve", "svd")
mirror("cholesky_solve", "eig", "eigh", "eigvals", "lstsq", "lu", "lu_unpack", "qr", "triangular_solve")
mirror("eigvalsh", more="~Eigenvectors")
mirror("inverse", "kron", "mv", "dot", "bilinear_tensor_product")

# Creation
mirror("linspace", "logspace", int32="Num")
mirror("bernoulli", "sequence_mask", "tril_indices", "triu_indices", "randperm")
mirror("eye", wide="num_rows num_columns", named="num_rows num_columns")
mirror("multinomial", named="num_samples")
mirror("randint", wide="shape")

# Indexing and movement
mirror("gather_tree", "index_sample", "masked_select", "multiplex", "shard_index", "where_index")
mirror("lookup_table_v2", wide="padding_idx")
mirror("diag_embed", "diag_v2", "diagonal", "stack", "pad", "lod_array_length", "tensor_array_to_tensor")
mirror("transpose2", "unsqueeze2", more="~XShape")
mirror("roll", wide="shifts axis")

# Reductions, scans and sorting
mirror("argsort", lacks="stable")
mirror("bincount", named="minlength")
mirror("cummax", "cummin", "kthvalue", "logcumsumexp", "mode", "searchsorted", "unique_consecutive", "unique")
mirror("cumprod", lacks="exclusive reverse")
mirror("cumsum", named="axis")
mirror("histogram", lacks="density", wide="bins")
mirror("nanmedian", lacks="mode", more="~MedianIndex")
mirror("segment_pool", more="~SummedIds")
mirror("graph_send_recv", more="~Dst_count", wide="out_size")
mirror("mean", "p_norm")

# Layers and losses
mirror("layer_norm", "affine_channel")
mirror("group_norm", more="~Mean ~Variance")
mirror("instance_norm", more="~SavedMean ~SavedVariance")
mirror("lrn", more="~MidOut")
mirror("accuracy", "bce_loss", "label_smooth")
mirror("warpctc", more="~WarpCTCGrad")
mirror("affine_grid", "channel_shuffle", "fold", "grid_sampler", "pixel_shuffle", "pixel_unshuffle")
mirror("shuffle_channel", "temporal_shift", "unfold", "frame", "overlap_add")
mirror("fft_c2c", "fft_c2r", "fft_r2c", wide="axes last_dim_size")

# Detection
mirror("prior_box", "density_prior_box", "anchor_generator", "box_coder", "yolo_box", "nms")

# Sequences
mirror("sequence_softmax", "sequence_conv", "row_conv", "sequence_expand", "sequence_expand_as")
mirror("sequence_reverse", "sequence_reshape", "sequence_slice", "sequence_enumerate", "sequence_erase")
mirror("crf_decoding", "ctc_align", "gru", "gru_unit", "viterbi_decode")
mirror("sequence_pool", more="~MaxIndex")
mirror("lstm", more="~BatchGate ~BatchCellPreAct")

# Quantisation
mirror("fake_quantize_abs_max", "fake_quantize_dequantize_abs_max", lacks="round_type")
mirror("fake_channel_wise_quantize_dequantize_abs_max", lacks="round_type")
mirror("fake_dequantize_max_abs", "fake_channel_wise_dequantize_max_abs")
