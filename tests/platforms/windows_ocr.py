"""A Paddle program that checks PP-OCRv4 against Paddle's recorded results, and who did the work."""

import collections
import sys

import paddle

from tests.models.cases import CASES, OCR_FOLDERS, model_files
from tests.models.runs import assert_recorded
from yuloh._engine.kernels.cpu import pool

assert sys.platform == "win32"

teams, run_table = collections.Counter(), pool.run_table
pool.run_table = lambda *words: teams.update([words[-1]]) or run_table(*words)

for case in CASES:
    if case.model in OCR_FOLDERS:
        config = paddle.inference.Config(*map(str, model_files(case.model)))
        config.set_cpu_math_library_num_threads(2)
        assert_recorded(case, paddle.inference.create_predictor(config).run([case.make_input()]))
        print(case.model)

# The team that ran them has a live worker: this call ends only if both its members are in it at once.
from tests.kernels.test_threads import members_that_meet  # noqa: E402

(team,) = pool._idle_teams[2]
assert teams[2] > teams[1] and members_that_meet(team, 2) == [0, 1]
