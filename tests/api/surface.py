"""The public names of a framework, with their parameters. To record real Paddle's, run in its environment:

PYTHONPATH=src python -m tests.api.surface
"""

import importlib
import inspect
import json
import lzma
import pkgutil
from pathlib import Path

RECORD = Path(__file__).parent / "records" / "surface.json.xz"

_MODULES = """amp amp.debugging audio audio.backends audio.datasets audio.features audio.functional autograd
callbacks compat compat.nn compat.nn.functional cuda device device.cuda device.xpu distributed
distributed.communication.stream distributed.fleet distributed.fleet.utils distributed.passes
distributed.rpc distributed.sharding distribution distribution.transform fft functional geometric hub
incubate incubate.asp incubate.autograd incubate.autotune incubate.nn incubate.nn.functional
incubate.optimizer incubate.optimizer.functional inference io jit linalg metric nn nn.attention
nn.functional nn.initializer nn.quant nn.quant.quant_layers nn.utils onnx optimizer optimizer.lr profiler
quantization quantization.observers quantization.quanters random reader regularizer signal sparse sparse.nn
sparse.nn.functional special static static.nn sysconfig text utils utils.cpp_extension utils.dlpack
utils.download utils.unique_name version vision vision.datasets vision.models vision.ops
vision.transforms"""
MODULES = ["", *_MODULES.split()]
# Programs use these modules' other functions and classes as freely as those in `__all__`.
BEYOND_ALL = ("", "reader", "utils")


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
    names = (getattr(default, "name", None), getattr(default, "__name__", None), type(default).__name__)
    return next(name for name in names if isinstance(name, str) and name)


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


def public_names(module, beyond_all):
    names = set(getattr(module, "__all__", ()))
    for name, item in vars(module).items() if beyond_all else ():
        is_own = callable(item) and (getattr(item, "__module__", None) or "").startswith("paddle")
        if is_own and not name.startswith(("monkey_patch", "new_init", "original_init")):
            names.add(name)
    return sorted(name for name in names & set(dir(module)) if not name.startswith("_"))


def modules_in(folder):
    """Yield the dotted names of the modules under a folder, without importing any."""
    for module in pkgutil.iter_modules([str(folder)]):
        if not module.name.startswith("_"):
            yield module.name
            yield from (f"{module.name}.{inner}" for inner in modules_in(folder / module.name))


def paddle_names():
    """Return {module: {name: parameters}}. A member is named `Class.member`, under the class that has it."""
    modules = {name: module_of("paddle", name) for name in MODULES}
    items = {
        (module_name, name): getattr(module, name)
        for module_name, module in modules.items()
        for name in public_names(module, module_name in BEYOND_ALL)
    }
    classes = set(filter(inspect.isclass, items.values()))
    surface, seen = {name: {} for name in MODULES}, set()
    for (module_name, name), item in items.items():
        found = surface[module_name]
        found[name] = parameters(item)
        for cls in item.__mro__ if inspect.isclass(item) else ():
            is_hidden_base = cls not in classes and getattr(cls, "__module__", "").startswith("paddle")
            if cls not in seen and (cls is item or is_hidden_base):
                seen.add(cls)
                members = [member for member in vars(cls) if not member.startswith("_")]
                found |= {f"{name}.{member}": member_parameters(item, member) for member in members}
    return surface


def paddle_surface():
    paddle = module_of("paddle", "")
    modules = sorted(modules_in(Path(paddle.__path__[0])))
    return {"version": paddle.__version__, "names": paddle_names(), "modules": modules}


def recorded():
    return json.loads(lzma.decompress(RECORD.read_bytes()))


if __name__ == "__main__":
    RECORD.write_bytes(lzma.compress(json.dumps(paddle_surface(), sort_keys=True).encode()))
