"""`utils` and `sysconfig`, where recorded Paddle cannot judge."""

from pathlib import Path

import pytest

import yuloh as paddle


def test_building_an_operator_points_to_the_guide():
    from yuloh.utils.cpp_extension import CppExtension, extension_utils, load

    for refused in (
        CppExtension,
        extension_utils.load_op_meta_info_and_register_op,
        lambda _: load("op", []),
    ):
        with pytest.raises(NotImplementedError, match=r"docs/guides/extend\.md"):
            refused("op.cc")


def test_the_headers_are_where_sysconfig_says():
    assert Path(paddle.sysconfig.get_include(), "paddle_inference_api.h").is_file()


def test_version_and_deprecation_checks():
    paddle.utils.require_version("2.6", "3.3.1")
    with pytest.raises(RuntimeError, match=r"follows 3\.3\.1"):
        paddle.utils.require_version("2.0", "3.3")
    with pytest.warns(DeprecationWarning, match="since 2.0. Use new."):
        assert paddle.utils.deprecated("new", "2.0", level=1)(abs)(-1) == 1
