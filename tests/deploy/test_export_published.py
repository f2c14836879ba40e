"""Published models as compiled libraries, against what real Paddle gave."""

import pytest

from tests.deploy.exported import create, export
from tests.deploy.interface import Interface
from tests.models.cases import CASES
from tests.models.published import published
from tests.models.runs import assert_recorded


@pytest.mark.parametrize("name", ["ppocr_v4_det", "ppocr_v4_rec", "ppocr_v4_cls", "ocr_cls_int8"])
def test_library_matches_paddle_and_is_little_more_than_its_weights(name, tmp_path):
    files, cases = published(name), [case for case in CASES if case.model == name]
    package = export(files, tmp_path, *(case.shape for case in cases))
    assert package.library.stat().st_size < files[1].stat().st_size + 2e6
    pd = Interface(package.library)
    for threads in (1, 2, 5):  # The last runs a table that was planned for more.
        with create(pd, threads, SetModel=files) as predictor:
            for case in cases:
                assert_recorded(case, predictor.run(case.make_input()))
