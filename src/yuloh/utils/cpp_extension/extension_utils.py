"""Loading operators that were compiled for Paddle, which yuloh cannot do."""

from typing import NoReturn


def refuse(name: str) -> NoReturn:
    raise NotImplementedError(
        f"{name}: yuloh neither builds nor loads Paddle's C++ operators. Declare the op in Python, with "
        "yuloh.extension: see docs/guides/extend.md."
    )


def load_op_meta_info_and_register_op(lib_filename: str) -> NoReturn:
    """Not supported: declare the op with `yuloh.extension`."""
    refuse("load_op_meta_info_and_register_op")
