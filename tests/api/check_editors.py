"""What editors and type checkers make of `import yuloh`. `make test-editors` runs this."""

import re
import subprocess
import sys
from pathlib import Path

import jedi
import pytest

from tests.api.coverage import ABSENT, names

ROOT = Path(__file__).parents[2]

PROGRAM = """
import numpy as np

import yuloh as paddle
import yuloh.nn.functional as F
from yuloh import Tensor, nn


class Net(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Conv2D(1, 4, 3), nn.ReLU(), nn.MaxPool2D(2), nn.Dropout(0.1))
        self.head = nn.Linear(4, 2)

    def forward(self, x: Tensor) -> Tensor:
        hidden: Tensor = self.body(x)
        return F.relu(self.head(hidden.flatten(1)))


paddle.seed(0)
net = Net()
optimizer = paddle.optimizer.Adam(paddle.optimizer.lr.StepDecay(0.1, 2), parameters=net.parameters())
images, labels = paddle.randn([2, 1, 4, 4]), paddle.to_tensor(np.arange(2), dtype=paddle.int64)
for batch, wanted in paddle.io.DataLoader(paddle.io.TensorDataset([images, labels]), batch_size=2):
    loss = F.cross_entropy(net(batch), wanted)
    loss.backward()
    optimizer.step()
    optimizer.clear_grad()
with paddle.no_grad():
    scores = paddle.matmul(paddle.zeros(2, 3), paddle.ones([3, 2])).sum(dim=0).reshape(1, 2)
    scores.add_(1 - 2 * scores.T.t())
    print(float(scores[0, 0]), len(scores), scores.shape[0], (scores == 1).numpy().sum(), scores.grad)
print(paddle.distributed.get_rank(), paddle.distributed.fleet.DistributedStrategy(), paddle.get_device())
"""
MISTAKES = """
paddle.matmull(scores, scores)
count: int = paddle.exp(scores).reshape([2])
paddle.nn.Linear(1, 2, bais_attr=False)
"""


def completions(text):
    script = jedi.Script(f"import yuloh\n{text}", project=jedi.Project(ROOT / "src"))
    return {item.name for item in script.complete()}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("yuloh.matm", "matmul"),
        ("yuloh.nn.Lin", "Linear"),
        ("yuloh.ones([1]).resh", "reshape"),
        ("yuloh.exp(yuloh.ones([1])).T.sum().back", "backward"),
        ("yuloh.distributed.fleet.in", "init"),
    ],
)
def test_a_name_is_completed(text, name):
    assert name in completions(text)


@pytest.mark.parametrize("module", dict.fromkeys(name.module for name in names()))
def test_every_name_of_a_module_is_offered(module):
    ours = {name.name for name in names() if name.module == module and name.item is not ABSENT}
    path = f"yuloh.{module}".rstrip(".")
    assert {name for name in ours if "." not in name} - completions(f"import {path}\n{path}.") == set()


def test_a_program_type_checks_and_its_mistakes_do_not(tmp_path):
    exec(PROGRAM, {})
    (path := tmp_path / "program.py").write_text(PROGRAM + MISTAKES)
    run = subprocess.run([sys.executable, "-m", "mypy", path], cwd=ROOT, capture_output=True, text=True)
    first = PROGRAM.count("\n") + 2
    found = [int(line) for line in re.findall(r"program\.py:(\d+): error", run.stdout)]
    assert found == [first, first + 1, first + 2], run.stdout + run.stderr
