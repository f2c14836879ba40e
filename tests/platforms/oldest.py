"""An environment with the oldest Python, and the oldest series of each dependency, that yuloh allows."""

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tests.platforms.tools import ROOT, conda, metadata_of, venv, wheel

_FOR_TESTS = ("matplotlib", "onnxruntime", "pytest", "pytest-xdist")


def _lowest(specifiers):
    (version,) = (item.version for item in specifiers if item.operator == ">=")
    return version


def oldest_python():
    """Return its interpreter. yuloh is installed from this checkout, in editable form."""
    metadata = metadata_of(wheel())
    pins = [
        f"{item.name}=={_lowest(item.specifier)}.*"
        for item in map(Requirement, metadata.get_all("Requires-Dist"))
        if not item.marker or item.marker.evaluate({"extra": "onnx"})
    ]
    version = _lowest(SpecifierSet(metadata["Requires-Python"]))
    python = conda(f"python-{version}", f"python={version}") / "bin" / "python"
    rapidocr = (ROOT / "requirements" / "rapidocr.txt").read_text().splitlines()[1:]
    return venv(
        "oldest", *pins, *_FOR_TESTS, *rapidocr, "--no-compile", "--editable", str(ROOT), python=python
    )
