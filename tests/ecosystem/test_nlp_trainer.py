"""PaddleNLP's own training loop and model files, beside real Paddle."""

import json

import numpy as np
import pytest

from tests.ecosystem.comparing import TOLERANCE, distance
from tests.ecosystem.environments import run

FAMILIES = ("ernie", "llama")
FIGURES = ("loss", "eval_loss", "eval_accuracy")

IMPORT_ALL = """
import importlib, pkgutil, paddlenlp
for module in pkgutil.walk_packages(paddlenlp.__path__, "paddlenlp.", onerror=id):
    try:
        importlib.import_module(module.name)
        print("imported", module.name)
    except Exception as error:
        print("failed", module.name, repr(error))
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """Paddle trains, then yuloh from the same weights, and each takes over from both."""
    folder = tmp_path_factory.mktemp("nlp")

    def on(framework, *sources):
        script = "-m", "tests.ecosystem.nlp_training"
        run(framework, *script, framework, "paddle", *sources, overlay="nlp", folder=folder)
        return json.loads((folder / framework / "found.json").read_text())

    first, ours = on("paddle", "paddle"), on("yuloh", "paddle", "yuloh")
    return {"paddle": first | on("paddle", "yuloh"), "yuloh": ours}


def assert_close(got, expected, keys):
    for key in keys:
        assert expected[key] and distance([np.array(got[key])], [np.array(expected[key])]) <= TOLERANCE, key


@pytest.mark.parametrize("family", [*FAMILIES, "lora"])
def test_training_follows_paddle(found, family):
    expected = found["paddle"]["trained"][family]
    assert len(expected["loss"]) == 8 and expected["eval_loss"][1] < expected["eval_loss"][0]
    assert_close(found["yuloh"]["trained"][family], expected, [*FIGURES, "logits"])


def test_lora_trains_only_its_adapters(found):
    changed = found["yuloh"]["trained"]["lora"]["changed"]
    assert len(changed) == 8 and all(".lora_" in name for name in changed)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("reader", "writer"), [("yuloh", "yuloh"), ("yuloh", "paddle"), ("paddle", "yuloh")])
def test_saved_models_load_and_checkpoints_resume(found, family, reader, writer):
    got, trained = found[reader][writer][family], found[writer]["trained"][family]
    assert_close(got, dict.fromkeys(("run", "safetensors"), trained["logits"]), ("run", "safetensors"))
    assert_close(got, found["paddle"]["paddle"][family], FIGURES)


def test_every_module_imports_that_does_on_paddle():
    theirs, ours = (run(name, "-c", IMPORT_ALL, overlay="nlp").splitlines() for name in ("paddle", "yuloh"))
    lacking = {line.split()[1] for line in set(theirs) - set(ours) if line.startswith("imported")}
    assert "imported paddlenlp.taskflow" in ours
    assert not lacking, [line for line in ours if line.startswith("failed") and line.split()[1] in lacking]
