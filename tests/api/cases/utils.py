"""`utils`, `reader` and `dataset.common`."""

import random
import tempfile
from pathlib import Path

from tests.api.catalog import outcome


def case_nests(paddle, make):
    utils = paddle.utils
    pairs = [
        ([1, 2], (1, 2)),
        ([1, [2]], [1, 2]),
        ([1], [1, 2]),
        ({"a": 1}, {"b": 1}),
        ([{"a": 1}], [{"a": 2}]),
    ]
    return (
        [utils.is_sequence(item) for item in ({}, "a", [], range(2), {1}, paddle.ones([1]))],
        [utils.to_sequence(item) for item in (1, (1,), "ab")],
        [outcome(utils.assert_same_structure, *pair, check) for pair in pairs for check in (True, False)],
        outcome(utils.assert_same_structure, [None, 1], [[1, 2], 1], skip_if=lambda item: item is None),
        [utils.hold_mutable_vars(item) for item in ([1, [2]], [1], {"a": (1,)})],
        utils.layers_utils.copy_mutable_vars([1, [2]]),
    )


def case_arguments(paddle, make):
    utils = paddle.utils
    return (
        [outcome(utils.strtobool, word) for word in ("Yes", "off", "T", "0", "maybe")],
        [outcome(utils.convert_to_list, value, 2, "size") for value in (1, (1, 2), [1], 1.5, ["x", 1])],
        utils.convert_to_list(1.5, 2, "size", float),
        [
            utils.convert_shape_to_list(shape)
            for shape in ((1, paddle.to_tensor(2)), paddle.to_tensor([1, 2]))
        ],
    )


def case_readers(paddle, make):
    reader, digits = paddle.reader, lambda: range(10)
    random.seed(0)
    made = [
        reader.shuffle(digits, 4),
        reader.firstn(digits, 3),
        reader.chain(lambda: [[1], [2]], lambda: [3]),
        reader.cache(digits),
        reader.buffered(digits, 3),
        reader.map_readers(lambda a, b: a + b, digits, lambda: [3, 4]),
        reader.xmap_readers(lambda a: a + 1, digits, 2, 2, True),
        reader.compose(lambda: [1, 2], lambda: [(3, 4), (5, 6)]),
        reader.compose(digits, lambda: [3]),
        reader.compose(digits, lambda: [3], check_alignment=False),
    ]
    return [outcome(lambda each: list(each()), each) for each in made * 2]


def case_mapping_nests(paddle, make):
    utils, nest = paddle.utils, {"b": 1, "a": [2, (3,)]}
    mapped = utils.map_structure(lambda x, y: x + y, nest, nest)
    refused = [outcome(utils.try_import, "not_installed"), outcome(utils.require_version, "x")]
    return utils.flatten(nest), mapped, utils.pack_sequence_as(nest, [7, 8, 9]), refused


def case_md5file(paddle, make):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "data").write_bytes(bytes(range(256)) * 5000)
        return paddle.dataset.common.md5file(str(path))
