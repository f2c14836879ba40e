import os
import signal
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest


class Environment:
    """A new virtual environment that sees yuloh, and has a stand-in for real Paddle installed."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "venv", symlinks=os.name != "nt")
        bases = dict.fromkeys(["base", "platbase"], str(folder / "venv"))
        self.python = Path(sysconfig.get_path("scripts", vars=bases)) / "python"
        self.packages = Path(sysconfig.get_path("purelib", vars=bases))
        lines = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
        (self.packages / "development.pth").write_text("".join(lines))
        (self.packages / "paddle" / "fluid").mkdir(parents=True)
        (self.packages / "paddle" / "__init__.py").write_text("")

    def run(self, *args, **variables):
        command = [self.python, *args]
        variables = os.environ | variables
        return subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, text=True, timeout=120
        )

    def output(self, *args, **variables):
        done = self.run(*args, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


EXEC = ("-m", "yuloh", "exec")
WHICH = "import paddle; print(paddle.__name__)"

IDENTITY = """
import importlib, importlib.util, pickle, sys

spec = importlib.util.find_spec("paddle")
assert spec.has_location and not {"paddle", "yuloh"} & set(sys.modules)

import paddle.device.cuda
from paddle.inference import Config
import paddle, yuloh

assert paddle is yuloh and Config is yuloh.inference.Config and paddle.__version__ == "3.3.1"
for name in ("inference", "device", "device.cuda", "version"):
    module = importlib.import_module(f"paddle.{name}")
    assert module is sys.modules[f"yuloh.{name}"] and module.__spec__.name == module.__name__
assert importlib.util.find_spec("paddle").has_location
assert pickle.loads(b"cpaddle.inference\\nConfig\\n.") is Config

assert importlib.util.find_spec("paddle.fluid") is None and not hasattr(paddle, "fluid")
try:
    import paddle.fluid
except ModuleNotFoundError as error:
    print(error.name)
"""


def test_exec_keeps_module_identity_and_invents_nothing(environment):
    assert environment.output("-c", WHICH) == "paddle"
    assert environment.output(*EXEC, "-c", IDENTITY) == "paddle.fluid"


@pytest.mark.parametrize("form", [["program.py"], ["-m", "program"], ["--", "program.py"]])
def test_exec_passes_arguments_and_status_through(environment, form):
    (environment.folder / "beside.py").write_text("")
    program = "import beside, paddle, sys; print(paddle.__name__, __name__, sys.argv[1:]); sys.exit(7)"
    (environment.folder / "program.py").write_text(program)
    args = ["--help", "-m", "two words", "--", "--version"]
    done = environment.run(*EXEC, *form, *args)
    assert (done.returncode, done.stdout, done.stderr) == (7, f"yuloh __main__ {args}\n", "")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no death by signal")
def test_exec_is_the_program_itself_so_signals_reach_it(environment):
    done = environment.run(*EXEC, "-c", "import os, signal; os.kill(os.getpid(), signal.SIGTERM)")
    assert done.returncode == -signal.SIGTERM


def test_exec_reaches_child_processes(environment):
    (environment.folder / "parent.py").write_text(f"""
import multiprocessing, subprocess, sys

def which():
    import paddle.version
    return paddle.version.__name__

if __name__ == "__main__":
    subprocess.run([sys.executable, "-c", {WHICH!r}], cwd="venv", check=True)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(which))
""")
    assert environment.output(*EXEC, "parent.py").split() == ["yuloh", "yuloh.version"]


def test_exec_keeps_pythonpath_and_sitecustomize(environment):
    (environment.folder / "mine").mkdir()
    (environment.folder / "mine" / "sitecustomize.py").write_text("import sys; sys.customised = True")
    program = f"import sys; print(sys.customised); {WHICH}"
    output = environment.output(*EXEC, "-c", program, PYTHONPATH=str(environment.folder / "mine"))
    assert output.split() == ["True", "yuloh"]


def test_exec_runs_a_paddle_module_as_main(environment):
    assert environment.output(*EXEC, "-m", "paddle.__main__", "--version").startswith("yuloh ")


def test_threads_may_race_to_import(environment):
    program = """
from concurrent.futures import ThreadPoolExecutor

def load(_):
    from paddle.inference import Config
    return Config

print(len(set(ThreadPoolExecutor(8).map(load, range(8)))))
"""
    assert environment.output(*EXEC, "-c", program) == "1"


def test_a_python_without_yuloh_says_so(environment):
    program = f"import subprocess, sys; sys.exit(subprocess.call([sys.executable, '-S', '-c', {WHICH!r}]))"
    done = environment.run(*EXEC, "-c", program, PYTHONPATH="")
    assert done.returncode == 1 and "cannot import yuloh" in done.stderr


@pytest.mark.parametrize(
    ("args", "cause"),
    [(["absent.py"], "absent.py does not exist"), (["-I", "x.py"], "-I"), (["-m"], "module")],
)
def test_exec_refuses_a_bad_command(environment, args, cause):
    done = environment.run(*EXEC, *args)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


def test_alias_on_and_off(environment):
    before = sorted(environment.packages.iterdir())
    for _ in range(2):
        assert "is on" in environment.output("-m", "yuloh", "alias", "on")
    assert environment.output("-I", "-c", IDENTITY) == "paddle.fluid"
    assert environment.output(*EXEC, "-c", WHICH) == "yuloh"
    for _ in range(2):
        assert "is off" in environment.output("-m", "yuloh", "alias", "off")
    assert environment.output("-c", WHICH) == "paddle"
    assert sorted(environment.packages.iterdir()) == before


@pytest.mark.skipif(os.name != "nt", reason="elsewhere a status has eight bits")
def test_exec_passes_on_the_status_of_a_crash(environment):
    done = environment.run(*EXEC, "-c", "import ctypes; ctypes.windll.kernel32.ExitProcess(0xC0000005)")
    assert done.returncode == 0xC0000005


def test_killing_exec_ends_the_program(environment):
    command = [environment.python, *EXEC, "-c", "import time; print('begun', flush=True); time.sleep(600)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "begun\n"
        process.kill()
        assert process.communicate(timeout=60)[0] == ""  # the pipe closes when its last writer ends
