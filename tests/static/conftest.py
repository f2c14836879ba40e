import pytest

import yuloh
from yuloh import static


@pytest.fixture
def executor():
    """Static mode, with new programs, names and scope."""
    yuloh.enable_static()
    try:
        with (
            static.program_guard(static.Program(), static.Program()),
            static.scope_guard(static.Scope()),
            yuloh.utils.unique_name.guard(),
        ):
            yield static.Executor()
    finally:
        yuloh.disable_static()
