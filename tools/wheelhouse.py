"""Gather yuloh's wheel, and all that it needs on a named platform, into a folder for installing offline.

It needs only pip, and uses the index that pip is configured with.
"""

from __future__ import annotations

import argparse
import email
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from pip._internal.cli.main import main as pip
from pip._vendor.packaging.markers import Marker
from pip._vendor.packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
GLIBC_ALIASES = {"manylinux2014": 17, "manylinux2010": 12, "manylinux1": 5}
# A 32-bit Python reports the machine of the system under it.
WINDOWS_MACHINES = {"win_amd64": "AMD64", "win_arm64": "ARM64", "win32": "AMD64"}
EXAMPLES = "manylinux2014_x86_64, manylinux_2_28_aarch64, musllinux_1_2_x86_64, macosx_14_0_arm64, win_amd64"


def describe(platform: str) -> tuple[list[str], dict[str, str]]:
    """Return the wheel tags that a platform accepts, best first, and its environment markers."""
    for alias, minor in GLIBC_ALIASES.items():
        platform = platform.replace(f"{alias}_", f"manylinux_2_{minor}_")
    if platform in WINDOWS_MACHINES:
        return [platform], _system("nt", "win32", "Windows", WINDOWS_MACHINES[platform])
    if match := re.fullmatch(r"macosx_\d+_\d+_(arm64|x86_64)", platform):  # pip adds the older releases
        return [platform], _system("posix", "darwin", "Darwin", match[1])
    if not (match := re.fullmatch(r"(manylinux_2|musllinux_1)_(\d+)_(\w+)", platform)):
        raise SystemExit(f"The platform is {platform!r}. It must be a wheel tag, such as {EXAMPLES}.")
    family, newest, machine = match.groups()
    tags = []
    for minor in range(int(newest), -1, -1):
        tags.append(f"{family}_{minor}_{machine}")
        if family == "manylinux_2":
            tags += [f"{alias}_{machine}" for alias, meant in GLIBC_ALIASES.items() if meant == minor]
    return tags, _system("posix", "linux", "Linux", machine)


def _system(family: str, platform: str, name: str, machine: str) -> dict[str, str]:
    return {"os_name": family, "sys_platform": platform, "platform_system": name, "platform_machine": machine}


def evaluate_markers_for(system: dict[str, str], python: str) -> None:
    """pip's --platform picks wheels, but it would still follow the dependencies of this machine."""
    target = system | {
        "platform_release": "",
        "platform_version": "",
        "implementation_name": "cpython",
        "platform_python_implementation": "CPython",
        "python_version": ".".join(python.split(".")[:2]),
        "python_full_version": python,
        "implementation_version": python,
    }
    evaluate = Marker.evaluate
    Marker.evaluate = lambda marker, given=None, *rest, **named: evaluate(
        marker, target | dict(given or named.pop("environment", None) or {}), *rest, **named
    )


def built_wheel(folder: str) -> Path:
    command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, str(ROOT)]
    if subprocess.run(command).returncode:
        raise SystemExit("yuloh's wheel could not be built.")
    return next(Path(folder).glob("yuloh-*.whl"))


def requirements_of(wheel: Path, extras: list[str], python: str) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(archive.read(name))
    if python not in Requirement("python" + metadata["Requires-Python"]).specifier:
        raise SystemExit(f"yuloh needs Python {metadata['Requires-Python']}, not {python}.")
    if unknown := [extra for extra in extras if extra not in metadata.get_all("Provides-Extra")]:
        raise SystemExit(
            f"yuloh has no extra {unknown[0]!r}: {', '.join(metadata.get_all('Provides-Extra'))}."
        )
    needed = []
    for requirement in map(Requirement, metadata.get_all("Requires-Dist")):
        marker, requirement.marker = requirement.marker, None
        if marker is None or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            needed.append(requirement)
    return needed


def python_version(text: str) -> str:
    if not re.fullmatch(r"3\.\d+(\.\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a version like 3.11 or 3.11.4")
    return text if text.count(".") == 2 else f"{text}.0"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", required=True, help=f"a wheel tag, such as {EXAMPLES}")
    parser.add_argument("--python-version", required=True, type=python_version, help="such as 3.11")
    parser.add_argument("--extras", default="", help="yuloh's extras, separated by commas")
    parser.add_argument(
        "--without-llvmlite", action="store_true", help="for a platform that has no wheel of it"
    )
    parser.add_argument("-o", "--output", type=Path, help="default: dist/wheelhouse-PLATFORM-cpVERSION")
    parser.add_argument("also", nargs="*", metavar="REQUIREMENT", help="other packages to gather")
    return parser.parse_args()


def main() -> None:
    options = parse()
    python, extras = options.python_version, [*filter(None, options.extras.replace(" ", "").split(","))]
    tags, system = describe(options.platform)
    abi = "cp" + "".join(python.split(".")[:2])
    folder = options.output or Path("dist", f"wheelhouse-{options.platform}-{abi}")
    evaluate_markers_for(system, python)
    with tempfile.TemporaryDirectory() as scratch:
        wheel = built_wheel(scratch)
        needed = requirements_of(wheel, extras, python)
        gathered = [item for item in needed if not (options.without_llvmlite and item.name == "llvmlite")]
        words = ["download", "--quiet", "--dest", scratch, "--only-binary", ":all:", "--abi", abi]
        words += [
            "--implementation",
            "cp",
            "--python-version",
            python,
            *(f"--platform={tag}" for tag in tags),
        ]
        if pip([*words, *map(str, gathered), *options.also]):
            raise SystemExit(
                f"pip could not gather wheels for {options.platform} and Python {python}. If llvmlite is "
                "what it lacks, --without-llvmlite gives a yuloh that runs on its reference kernels."
            )
        folder.mkdir(parents=True, exist_ok=True)
        names = sorted(Path(shutil.copy(file, folder)).name for file in Path(scratch).glob("*.whl"))
    pins = "".join("==".join(name.split("-")[:2]) + "\n" for name in names)
    (folder / "requirements.txt").write_text(pins)
    print(*names, sep="\n")
    print(f"\nCopy {folder} to the other machine, and in it run:")
    print("    python -m pip install --no-index --no-deps --find-links . --requirement requirements.txt")


if __name__ == "__main__":
    main()
