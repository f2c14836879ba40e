"""Opens an ONNX Runtime session on an export, with no silent fallback and no stale engine."""

from __future__ import annotations

import hashlib
import shutil
import warnings
from pathlib import Path
from typing import Any

from ..gpu.discovery import GpuUnavailable
from . import discovery
from .discovery import CUDA, TENSORRT
from .exporting import Export
from .settings import Options, Settings, cache_options, cuda_options, tensorrt_options


class NeedsInnerRanges(RuntimeError):
    """The provider cut the model into parts, and wants a range for each tensor between them."""


class DamagedCache(RuntimeError):
    """A cached engine could not be loaded, and has been removed."""


def open_session(export: Export, settings: Settings, profile: Options, threads: int) -> Any:
    runtime = discovery.find_runtime()
    if not 0 <= settings.device < len(names := discovery.gpu_names()):
        raise GpuUnavailable(
            f"TensorRT cannot use gpu:{settings.device}: NVIDIA's driver offers {len(names)}. Check "
            "CUDA_VISIBLE_DEVICES, and that this process was not forked from one that had used a GPU."
        )
    providers = {CUDA: cuda_options(settings)}
    if settings.cuda_only:
        return _create(runtime, export.data, providers, threads)
    options = tensorrt_options(settings, export.excluded_types, export.is_quantised) | profile
    if settings.cache is None:
        return _create(runtime, export.data, {TENSORRT: options, **providers}, threads)
    # The provider tells engines apart by the names in the graph, not by its weights, so each needs a folder.
    facts = sorted(options.items()), runtime.__version__, discovery.tensorrt_version(), names[settings.device]
    digest = hashlib.sha256(repr(facts).encode())
    digest.update(export.data)
    folder = settings.cache / f"tensorrt-{digest.hexdigest()[:32]}"
    providers = {TENSORRT: options | cache_options(folder), **providers}
    try:
        return _create_in(folder, runtime, export.data, providers, threads)
    except DamagedCache:
        return _create_in(folder, runtime, export.data, providers, threads)


def _create_in(folder: Path, runtime: Any, data: bytes, providers: dict[str, Options], threads: int) -> Any:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(
            f"TensorRT's engines cannot be kept in {folder.parent}: {error.strerror}. Choose another folder "
            "with set_optim_cache_dir."
        ) from error
    try:
        return _create(runtime, data, providers, threads)
    except (NeedsInnerRanges, DamagedCache):
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _create(runtime: Any, data: bytes, providers: dict[str, Options], threads: int) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    try:
        # Left on, the fallback answers a provider's failure, now or in a run, by carrying on without it.
        session = runtime.InferenceSession(data, options, list(providers.items()), enable_fallback=0)
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        raise explained(error, "TensorRT could not prepare the model") from error
    # A provider whose library does not load is only logged.
    if missing := [name for name in providers if name not in session.get_providers()]:
        raise _not_loaded(f"ONNX Runtime left out {' and '.join(missing)}, and its log says why")
    parts = getattr(session, "get_provider_graph_assignment_info", None)  # not in every release
    if TENSORRT in providers and parts and all(part.ep_name != TENSORRT for part in parts()):
        warnings.warn(
            "TensorRT took no part of this model, so ONNX Runtime's own kernels run all of it, in the "
            "model's precision. A lower min_subgraph_size may help.",
            stacklevel=1,
        )
    return session


def _not_loaded(cause: str) -> GpuUnavailable:
    return GpuUnavailable(
        f"TensorRT's provider cannot be loaded: {cause}. It needs TensorRT 10, cuDNN 9 and the CUDA "
        f"libraries that ONNX Runtime was built for. Run: {discovery.reinstall_command()}"
    )


def explained(error: Exception, context: str) -> Exception:
    """Return an error of ONNX Runtime's as one of the class that its cause calls for."""
    text = str(error).strip()
    if "has no associated shape profiles" in text:
        return NeedsInnerRanges(text)
    if "could not deserialize engine from cache" in text:
        return DamagedCache(f"{context}: {text} Delete that file's folder.")
    if "Please install TensorRT libraries" in text or "Failed to load library" in text:
        return _not_loaded(text.rstrip("."))
    if "Failed to allocate memory" in text or "out of memory" in text:
        return MemoryError(f"{context}, for want of memory: {text}")
    return RuntimeError(f"{context}: {text}")
