"""The public names of a framework, with their parameters. To record real Paddle's, run in its environment:

PYTHONPATH=src python -m tests.api.surface
"""

import importlib
import inspect
import json
import lzma
from pathlib import Path

RECORD = Path(__file__).parent / "records" / "surface.json.xz"

MODULES = """amp amp.debugging audio audio.backends audio.datasets audio.features audio.functional autograd
callbacks compat cuda device device.cuda distributed distributed.communication.stream distributed.fleet
distributed.fleet.utils distributed.sharding distribution distribution.transform fft geometric hub incubate
incubate.autograd incubate.nn incubate.nn.functional incubate.optimizer inference io jit linalg metric nn
nn.functional nn.initializer nn.quant nn.utils onnx optimizer optimizer.lr profiler quantization
quantization.observers quantization.quanters regularizer signal sparse sparse.nn sparse.nn.functional static
static.nn sysconfig text utils utils.cpp_extension utils.dlpack utils.download utils.unique_name version vision
vision.datasets vision.models vision.ops vision.transforms""".split()
MODULES = ["", *MODULES]


def module_of(root, name):
    try:
        return importlib.import_module(f"{root}.{name}".rstrip("."))
    except ModuleNotFoundError:
        return None


def spelled(default):
    """Return a default as text that is the same for equal values, and on both frameworks."""
    if isinstance(default, list | tuple):
        return f"[{', '.join(map(spelled, default))}]"
    if isinstance(default, float) and default.is_integer():
        return repr(int(default))
    if default is None or isinstance(default, str | int | float | dict):
        return repr(default)
    return str(getattr(default, "name", None) or getattr(default, "__name__", type(default).__name__))


def parameters(item):
    """Return the parameters as they would be written, or None if Python cannot tell them."""
    try:
        declared = list(inspect.signature(item).parameters.values())
    except (TypeError, ValueError):
        return None
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        stars.get(each.kind)
        or ("*" * (each.kind is each.KEYWORD_ONLY) + each.name)
        + ("" if each.default is each.empty else f"={spelled(each.default)}")
        for each in declared
    ]


def member_parameters(cls, name):
    """Whatever a method calls its object, that is left out."""
    found = parameters(getattr(cls, name, None))
    is_static = isinstance(inspect.getattr_static(cls, name, None), staticmethod | classmethod)
    return found if found is None or is_static or found[:1] == ["*"] else found[1:]


def paddle_surface():
    """Return {module: {name: parameters}}. A member is named `Class.member`, under the class that has it."""
    surface, seen = {}, set()
    for module_name in MODULES:
        module, found = module_of("paddle", module_name), surface.setdefault(module_name, {})
        for name in sorted(set(module.__all__) & set(dir(module))):
            found[name] = parameters(item := getattr(module, name))
            for cls in item.__mro__ if inspect.isclass(item) else ():
                if cls in seen or not (cls is item or getattr(cls, "__module__", "").startswith("paddle")):
                    continue
                seen.add(cls)
                members = [member for member in vars(cls) if not member.startswith("_")]
                found |= {f"{name}.{member}": member_parameters(item, member) for member in members}
    return surface


def recorded():
    return json.loads(lzma.decompress(RECORD.read_bytes()))


if __name__ == "__main__":
    RECORD.write_bytes(lzma.compress(json.dumps(paddle_surface(), sort_keys=True).encode()))
