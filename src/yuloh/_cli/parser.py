"""The arguments of every subcommand."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import version


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An accepted abbreviation would stop working when a later flag shared its first letters.
        super().__init__(**options, allow_abbrev=False)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see `{self.prog} --help`)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *args: Any, **options: Any) -> None:
        from importlib import metadata

        print(f"yuloh {metadata.version('yuloh')} (follows Paddle {version.full_version})")
        parser.exit()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    # Everything after `exec` belongs to the program, and argparse would pick at it.
    if len(argv) > 1 and argv[0] == "exec" and argv[1] not in ("-h", "--help"):
        return argparse.Namespace(command="exec", program=list(argv[1:]))
    if argv and argv[0] == "launch":  # It has a parser of its own.
        return argparse.Namespace(command="launch", arguments=list(argv[1:]))
    return _build().parse_args(argv)


def _build() -> argparse.ArgumentParser:
    parser = _Parser(prog="yuloh", description="Run PaddlePaddle models and programs.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, **options: Any) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", **options
        )

    run = command("run", "run a model on .npy files")
    _add_model(run)
    _add_inputs(run)
    _add_threads(run)
    run.add_argument("--random", action="store_true", help="make up data for the inputs that have none")
    run.add_argument("-o", "--output", metavar="OUT.npz", help="store the outputs here, in order")

    inspect = command("inspect", "show a model's inputs, outputs, ops, parameters and FLOPs")
    _add_model(inspect)
    _add_inputs(inspect)
    inspect.set_defaults(random=True)
    inspect.add_argument("--graph", metavar="FILE.svg", help="draw the graph here")
    inspect.add_argument("--fused", action="store_true", help="with --graph, draw it after optimisation")

    bench = command("bench", "time a model")
    _add_model(bench)
    _add_inputs(bench)
    bench.set_defaults(random=True)
    _add_threads(bench)
    bench.add_argument("--runs", type=_count, default=20, metavar="N", help="timed runs (default: 20)")
    bench.add_argument("--profile", action="store_true", help="also time each kernel, against the roofline")
    bench.add_argument("--trace", metavar="FILE.json", help="write a Chrome trace of one run's kernels here")

    convert = command("convert", "write a model in another of Paddle's formats")
    _add_model(convert)
    convert.add_argument(
        "--to", type=_format, metavar="FORMAT", help="3 or json (the default), 2 or pdmodel, or 1"
    )
    convert.add_argument("-o", "--output", required=True, metavar="OUT", help="a prefix, or for 1 a folder")
    convert.add_argument(
        "--separate-params", action="store_true", help="with --to 1, write a file for each parameter"
    )
    convert.add_argument(
        "--int8", action="store_true", help="quantise; without --samples, only the weights of matrix products"
    )
    convert.add_argument("--samples", metavar="FOLDER", help="typical inputs, as .npy or .npz files")
    convert.add_argument(
        "--max-noise",
        type=_share,
        metavar="SHARE",
        help="leave a layer in float32 if rounding adds more than this share of its result (default: 0.03)",
    )

    export = command("export", "write a model for other runtimes")
    _add_model(export)
    export.add_argument("--to", required=True, choices=("onnx", "c"), help="ONNX, or a compiled C library")
    export.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or for c a folder")
    export.add_argument("--opset", type=_count, metavar="N", help="the ONNX opset (default: 17)")
    export.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="NAME=-1,3,224,224",
        help="an input's shape in place of the declared one. For onnx, -1 leaves a size open; "
        "for c, repeat it for more shapes",
    )
    export.add_argument(
        "--target",
        metavar="NAME",
        help="with --to c: native (the default), x86-64, x86-64-v2, -v3, -v4, aarch64, aarch64-dotprod, "
        "windows, or windows- and an x86-64 level",
    )

    sdk = command("sdk", "write a C and C++ library that runs any model, by embedding this Python")
    sdk.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write")

    usage = "yuloh exec (SCRIPT | -m MODULE | -c CODE) [ARGS ...]"
    execute = command("exec", "run a Python program in which `import paddle` gives yuloh", usage=usage)
    execute.add_argument("program", nargs="+", metavar="SCRIPT", help="the program and its arguments")

    command("launch", "run a script as the ranks of a distributed job")

    alias = command("alias", "make `import paddle` give yuloh throughout this Python environment")
    alias.add_argument("state", choices=("on", "off"))

    doctor = command("doctor", "check this installation, and say how to get what is missing")
    task = doctor.add_mutually_exclusive_group()
    task.add_argument("--json", action="store_true", help="print the findings as JSON")
    task.add_argument(
        "--compile", metavar="ARCH", help="instead, compile the GPU kernels for one such as sm_90 or gfx906"
    )
    doctor.add_argument(
        "--cuda",
        type=int,
        choices=(12, 13),
        help="with --compile, whose NVRTC (default: the newest that can)",
    )
    return parser


def _add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a folder, a prefix or a model file")
    parser.add_argument(
        "--params", metavar="FILE", help="the parameter file, if not the one beside the model"
    )


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-i",
        "--input",
        action="append",
        default=[],
        metavar="NAME=FILE.npy",
        help="data for an input; NAME= may be left out if the model has only one",
    )
    parser.add_argument(
        "--lod",
        action="append",
        default=[],
        metavar="NAME=0,2,5",
        help="sequence offsets of an input; repeat it for more levels, outermost first",
    )
    parser.add_argument(
        "--shape",
        action="append",
        default=[],
        metavar="NAME=1,3,224,224",
        help="make up data of this shape for an input",
    )


def _add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threads", type=_count, metavar="N", help="default: YULOH_NUM_THREADS, or every core"
    )


def _format(text: str) -> int:
    versions = {"1": 1, "fluid": 1, "2": 2, "pdmodel": 2, "3": 3, "json": 3, "pir": 3}
    if version := versions.get(text.lower().removesuffix(".x").removeprefix(".")):
        return version
    raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(versions)}")


def _share(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0 and at most 1")
    return float(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)
