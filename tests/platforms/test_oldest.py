"""The whole of `make test`, on the oldest Python and dependencies that yuloh allows."""

from tests.platforms.oldest import oldest_python
from tests.platforms.tools import ROOT, run


def test_the_tests_pass_on_the_oldest_versions():
    python = oldest_python()
    code = (
        "import sys, llvmlite, numpy; print(sys.version[:4], numpy.__version__[:4], llvmlite.__version__[:4])"
    )
    assert run(python, "-c", code).stdout == "3.10 1.26 0.49\n"
    options = [
        "-q",
        "-p",
        "no:cacheprovider",
        "--numprocesses",
        "auto",
        "--maxprocesses",
        4,
        "--dist",
        "worksteal",
    ]
    print(run(python, "-m", "pytest", *options, cwd=ROOT, timeout=3600).stdout[-200:])
