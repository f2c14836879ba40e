"""Workers that are spawned, as on Windows and macOS. Each test is a program, which they import again."""

import subprocess
import sys

import pytest

PROLOGUE = """
import multiprocessing, os, sys, time, numpy, yuloh

class Samples(yuloh.io.Dataset):
    def __init__(self, fate=None):
        self.fate = fate
    def __len__(self):
        return 6
    def __getitem__(self, index):
        if index == 3 and self.fate == "error":
            raise KeyError("no such sample")
        if index == 3 and self.fate == "death":
            os._exit(3)
        return numpy.full(100_000, index, "float32"), index, os.getpid(), numpy.random.rand()

def loader(dataset, **options):
    multiprocessing.set_start_method("spawn", force=True)
    return yuloh.io.DataLoader(dataset, num_workers=2, **options)
"""


def run(folder, main):
    (folder / "train.py").write_text(PROLOGUE + main)
    # Workers share the script's output, so this returns only once they have all gone.
    return subprocess.run([sys.executable, folder / "train.py"], capture_output=True, text=True, timeout=180)


def test_batches_are_whole_in_order_and_repeatable(tmp_path):
    done = run(
        tmp_path,
        """
if __name__ == "__main__":
    draws = []
    for shared in (True, False):
        numpy.random.seed(0)
        batches = list(loader(Samples(), batch_size=2, use_shared_memory=shared))
        rows, labels, pids, numbers = (yuloh.concat(field).numpy() for field in zip(*batches))
        assert labels.dtype == "int64" and labels.tolist() == list(range(6))
        assert (rows == labels[:, None]).all() and len(set(pids) - {os.getpid()}) == 2
        draws.append(numbers.tolist())
    print(draws[0] == draws[1], len(set(draws[0])), multiprocessing.active_children())
""",
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "True 6 []\n", "")


@pytest.mark.parametrize(
    ("fate", "message"), [("error", "KeyError: 'no such sample'"), ("death", "exited with status 3")]
)
def test_a_failure_reaches_the_program(tmp_path, fate, message):
    # The pause lets a dead worker's pipe close before it is looked at.
    main = f"if __name__ == '__main__': [time.sleep(0.2) for _ in loader(Samples({fate!r}))]"
    done = run(tmp_path, main)
    assert done.returncode == 1 and message in done.stderr.splitlines()[-1]


def test_a_program_without_a_main_guard_is_told_so(tmp_path):
    assert "needs `if __name__ == '__main__':`" in run(tmp_path, "list(loader(Samples()))").stderr


def test_workers_end_when_the_program_dies(tmp_path):
    main = "if __name__ == '__main__': batches = iter(loader(Samples())); next(batches); os._exit(9)"
    assert run(tmp_path, main).returncode == 9
