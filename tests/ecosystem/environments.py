"""The toolkits' two environments: one with real Paddle, and one with yuloh and no Paddle."""

import os
import subprocess
from multiprocessing import Pipe
from pathlib import Path

ROOT = Path(__file__).parents[2]
ENVIRONMENTS = ROOT / ".envs"
RESULTS = ROOT / "build" / "ecosystem"

PYTHONS = {
    "paddle": [ENVIRONMENTS / "toolkits-paddle/bin/python"],
    "yuloh": [ENVIRONMENTS / "toolkits/bin/python", "-m", "yuloh", "exec"],
}


def variables(overlay):
    """An overlay is a folder of packages that conflict with the environment's own, and go before them."""
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, [ENVIRONMENTS / "overlays" / overlay, ROOT, ROOT / "src"])),
        "PYTHONHASHSEED": "0",
        "OMP_NUM_THREADS": "1",
        "YULOH_NUM_THREADS": "1",
        # The toolkits get local models only, and keep their files out of the home folder.
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
        "NO_ALBUMENTATIONS_UPDATE": "1",
        "HF_HUB_OFFLINE": "1",
        **{
            name: str(RESULTS / "home" / name) for name in ("PADDLE_PDX_CACHE_HOME", "PPNLP_HOME", "SEG_HOME")
        },
    }


def run(framework, *arguments, overlay="none", folder=ROOT):
    """Run Python in an environment, and return all that it printed."""
    done = subprocess.run(
        [*PYTHONS[framework], *map(str, arguments)],
        env=variables(overlay),
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1800,
    )
    assert done.returncode == 0, f"on {framework}:\n{done.stdout[-4000:]}"
    return done.stdout


class Worker:
    """A process that has imported one toolkit on one framework. It starts when it is first needed."""

    def __init__(self, framework, toolkit):
        self.framework, self.toolkit = framework, toolkit
        self.log = RESULTS / toolkit / f"{framework}.log"
        self._process = None

    def names(self, part):
        self._start()
        return self._names[part]

    def ask(self, part, name, stage, **arguments):
        self._start()
        self._pipe.send((part, name, stage, arguments))
        return self._pipe.recv()

    def close(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _start(self):
        if self._process:
            return
        self._pipe, theirs = Pipe()
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with theirs, self.log.open("w") as log:
            self._process = subprocess.Popen(
                [
                    *PYTHONS[self.framework],
                    "-m",
                    "tests.ecosystem.worker",
                    self.toolkit,
                    str(theirs.fileno()),
                ],
                env=variables(self.toolkit),
                cwd=self.log.parent,
                pass_fds=[theirs.fileno()],
                stdout=log,
                stderr=log,
            )
        try:
            self._names = self._pipe.recv()
        except EOFError:
            raise SystemExit(
                f"{self.toolkit} failed on {self.framework}:\n{self.log.read_text()[-4000:]}"
            ) from None
