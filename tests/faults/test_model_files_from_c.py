"""Damaged files and awkward paths through the C interface, which passes paths and errors as bytes."""

import json
import os
import shutil
import sys

import numpy as np
import pytest

from tests.deploy import exported
from tests.deploy.interface import BAD_MODEL, CallError, Interface
from tests.deploy.packages import Package
from tests.faults import model_doors as doors
from tests.faults.test_damaged_model_files import BAD_PARAMS, BAD_PROGRAMS
from tests.faults.test_model_files_as_kept import FORMS, PLACES
from tests.support.commands import command

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs Linux and cc"
)


def assert_right(pd, **settings):
    with exported.create(pd, **settings) as predictor:
        np.testing.assert_array_equal(predictor.run(doors.X), [doors.Y])


def assert_refused(pd, model, message):
    with pytest.raises(CallError, match=message) as failure:
        exported.create(pd, SetModel=[model, model.with_suffix(".pdiparams")])
    assert failure.value.status == BAD_MODEL


@pytest.mark.parametrize("engine", ["sdk", "export"])
def test_model_files(tmp_path, engine):
    """One test, since building a library takes seconds. An exported one knows only its own files' bytes."""
    program, params = doors.exported(".json")
    if engine == "sdk":
        command("sdk", "-o", tmp_path / "library")
    else:
        exported.export((doors.write(tmp_path, ".json", program, params), None), tmp_path / "library", "1,4")
    pd = Interface(Package(tmp_path / "library").library)

    for index, (damage, cause) in enumerate([*BAD_PROGRAMS.values(), *BAD_PARAMS.values()]):
        is_program, bad = index < len(BAD_PROGRAMS), damage(program, params)
        files = (bad, params) if is_program else (program, bad)
        model = doors.write(tmp_path / f"模型{index}", ".json", *files)
        cause = cause if engine == "sdk" else "is not that model's|cannot be read"
        assert_refused(pd, model, rf"模型{index}/net\.{'json' if is_program else 'pdiparams'} .*({cause})")

    for folder, stem in PLACES.values():
        model = doors.write(tmp_path / folder, ".json", program, params, stem)
        doors.write(model.parent, ".pdmodel", doors.exported(".pdmodel")[0], None, stem)
        assert_right(pd, SetModel=[model, model.with_suffix(".pdiparams")])
        assert_right(pd, SetModel=[model.parent, stem])
        assert_right(pd, SetModelDir=[f"{model.parent}{os.sep}"])

    assert_right(pd, SetModelBuffer=[program, len(program), params, len(params)])
    reformatted = doors.write(tmp_path / "crlf", ".json", FORMS["crlf"](json.loads(program)), params)
    if engine == "sdk":
        assert_right(pd, SetProgFile=[reformatted])
    else:
        assert_refused(pd, reformatted, "Export the model again")
