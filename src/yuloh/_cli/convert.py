"""`yuloh convert`: write a model in another of Paddle's formats."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from .._engine import formats
from .._engine.base.text import printable

_SUFFIXES = {".json": 3, ".pdmodel": 2}


def main(options: Namespace) -> None:
    model, params = formats.locate(options.model)
    params = Path(options.params) if options.params else params
    prefix, version = _destination(options, model)
    if options.separate_params and version != 1:
        raise ValueError("--separate-params needs --to 1: the later formats have one parameter file.")
    if options.samples is not None and not options.int8:
        raise ValueError("--samples needs --int8.")
    if options.max_noise is not None and options.samples is None:
        raise ValueError("--max-noise needs --int8 and --samples.")
    if version == 1:
        replaced = [prefix / "__model__", prefix / "__params__"]
    else:
        replaced = [Path(f"{prefix}{suffix}") for suffix in (*_SUFFIXES, ".pdiparams")]
    for source in filter(None, (model, params)):
        if source.exists() and any(path.exists() and path.samefile(source) for path in replaced):
            raise ValueError(f"-o {options.output} would replace {source}. Choose another name or folder.")
    graph = formats.load_model(model, params)
    report: list[str] = []
    if options.int8:
        from .quantising import quantise

        graph, report = quantise(graph, options.samples, options.max_noise)
    written = formats.save_model(graph, prefix, version, combined=not options.separate_params)
    for path in written[:1] if options.separate_params else written:
        print(printable(str(path)))
    for line in report:
        print(printable(line))


def _destination(options: Namespace, model: Path) -> tuple[Path, int]:
    output = Path(options.output)
    implied = _SUFFIXES.get(output.suffix)
    version = options.to or implied or 3
    if implied not in (None, version):
        raise ValueError(
            f"-o {output} names a file of the {implied}.x format, but --to asks for {version}.x."
        )
    if implied:
        return output.with_suffix(""), version
    if version != 1 and (output.is_dir() or options.output.endswith("/")):
        return output / (model.stem if model.suffix in _SUFFIXES else "model"), version
    return output, version
