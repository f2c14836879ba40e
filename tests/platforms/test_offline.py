"""Wheelhouses, and installing where there is no index, no llvmlite or no folder to run code from."""

import os
import sys

import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from tests.platforms.tools import ROOT, debian, metadata_of, run, wheel, wheelhouse
from tests.support.tour import DIGITS, assert_same_tour, digits

THIS_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
SYSTEMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "darwin": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "win32": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}


def needs(file, system, machine, python, extra=""):
    """Return what a wheel requires on a platform."""
    lines = metadata_of(file).get_all("Requires-Dist", [])
    markers = SYSTEMS[system] | {"platform_machine": machine, "extra": extra}
    markers |= {"python_version": python, "python_full_version": f"{python}.0"}
    return [item for item in map(Requirement, lines) if not item.marker or item.marker.evaluate(markers)]


def assert_complete(folder, accepts, *platform, extra=""):
    """Check each wheel's tags and requirements, and return the versions by name."""
    wheels = {file: parse_wheel_filename(file.name) for file in folder.glob("*.whl")}
    versions = {name: version for name, version, _, _ in wheels.values()}
    for file, (name, _, _, tags) in wheels.items():
        assert any(tag.platform == "any" or accepts(tag.platform) for tag in tags), file.name
        for item in needs(file, *platform, extra if name == "yuloh" else ""):
            assert item.specifier.contains(versions[canonicalize_name(item.name)]), f"{name} needs {item}"
    return versions


def glibc(newest, machine):
    names = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(newest + 1))]
    return [f"{name}_{machine}" for name in names].__contains__


def test_a_wheelhouse_resolves_for_glibc_2_17(tmp_path):
    options = ["PLATFORM=manylinux2014_x86_64", "PYTHON_VERSION=3.10", "EXTRAS=onnx", f"ARGS=-o {tmp_path}"]
    run("make", "wheelhouse", *options, cwd=ROOT)
    versions = assert_complete(tmp_path, glibc(17, "x86_64"), "linux", "x86_64", "3.10", extra="onnx")
    assert versions["llvmlite"].minor == 49 and "onnx" in versions


def test_a_wheelhouse_resolves_for_aarch64(tmp_path):
    wheelhouse(tmp_path, "manylinux_2_28_aarch64", "3.12")
    assert "llvmlite" in assert_complete(tmp_path, glibc(28, "aarch64"), "linux", "aarch64", "3.12")


def test_markers_follow_the_named_platform(tmp_path):
    wheelhouse(tmp_path, "macosx_13_0_x86_64", "3.10", "pytest")
    versions = assert_complete(tmp_path, lambda tag: tag.startswith("macosx"), "darwin", "x86_64", "3.10")
    assert "llvmlite" not in versions and "tomli" in versions


@pytest.mark.parametrize(
    ("system", "machine", "python", "is_needed"),
    [
        *[("linux", machine, "3.10", True) for machine in ("x86_64", "aarch64")],
        *[("linux", name, "3.12", False) for name in ("loongarch64", "riscv64", "ppc64le", "i686", "armv7l")],
        ("darwin", "arm64", "3.10", True),
        ("darwin", "x86_64", "3.12", False),
        ("win32", "AMD64", "3.10", True),
        ("win32", "ARM64", "3.12", True),
        ("win32", "ARM64", "3.11", False),
        ("win32", "x86", "3.12", False),
    ],
)
def test_llvmlite_is_required_only_where_it_has_wheels(system, machine, python, is_needed):
    assert ("llvmlite" in [item.name for item in needs(wheel(), system, machine, python)]) == is_needed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["centos7", "3.11"], "It must be a wheel tag"),
        (["win_amd64", "3.9"], "yuloh needs Python >=3.10"),
        (["win_amd64", "3.11", "--extras", "gpu"], "yuloh has no extra 'gpu'"),
        (["musllinux_1_2_x86_64", "3.11"], "--without-llvmlite"),
    ],
)
def test_a_wheelhouse_that_cannot_be_made_says_why(tmp_path, arguments, message):
    with pytest.raises(pytest.fail.Exception, match=message):
        wheelhouse(tmp_path / "wheels", *arguments)
    assert not (tmp_path / "wheels").exists()


@pytest.mark.parametrize("has_llvmlite", [True, False])
def test_a_wheelhouse_installs_with_no_index_and_runs(tmp_path, has_llvmlite):
    options = [] if has_llvmlite else ["--without-llvmlite"]
    wheels = wheelhouse(tmp_path / "wheels", "manylinux2014_x86_64", THIS_PYTHON, *options)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    programs, place = tmp_path / "venv" / "bin", {"cwd": wheels, "env": {"PYTHONPATH": None}}
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--isolated",
        "--python",
        programs / "python",
        "install",
        "--no-compile",
    ]
    wanted = ["yuloh"] if has_llvmlite else ["--no-deps", "--requirement", "requirements.txt"]
    run(*pip, "--no-index", "--find-links", ".", *wanted, **place)
    images, labels = digits()
    np.save(wheels / "image.npy", images)
    done = run(programs / "yuloh", "run", DIGITS / "model", "--input", "image.npy", "-o", "out.npz", **place)
    assert done.stderr.count("llvmlite is not installed") == len(done.stderr.splitlines()) == 1 - has_llvmlite
    with np.load(wheels / "out.npz") as outputs:
        np.testing.assert_array_equal(outputs["probabilities"].argmax(axis=1), labels)


def test_a_noexec_cache_folder_keeps_the_tuned_kernels(tmp_path, host_tour):
    """Kernels are read from the cache, not mapped. The mount is private to the child and ends with it."""
    debian("util-linux")
    (cache := tmp_path / "cache").mkdir()
    script = 'mount -t tmpfs -o noexec tmpfs "$0" && "$@"/cold && "$@"/warm && ls "$0"/kernels'
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    tour = [sys.executable, "-m", "tests.support.tour", tmp_path]
    done = run(*unshare, "sh", "-c", script, cache, *tour, cwd=ROOT, env={"YULOH_CACHE_DIR": cache})
    assert not done.stderr and "gemm-" in done.stdout
    assert_same_tour(tmp_path / "warm", host_tour)
