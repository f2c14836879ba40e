"""The published models, for tests that skip without them."""

import pytest

from tests.models.cases import model_files


def published(name):
    """Return the model's two files."""
    try:
        return model_files(name)
    except FileNotFoundError as error:
        pytest.skip(str(error))
