"""The settings of a fleet."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

from ..._refusals import AUTO_PARALLEL, PARAMETER_SERVER, refuse
from ._defaults import SETTINGS, Options

_HYBRID = "it is for static programs. Set the degrees in hybrid_configs"
_REFUSED = {
    **dict.fromkeys(("auto", "auto_search", "semi_auto"), AUTO_PARALLEL),
    **dict.fromkeys(("adam_d2sum", "is_fl_ps_mode", "is_with_coordinator"), PARAMETER_SERVER),
    **dict.fromkeys(("pipeline", "sharding", "tensor_parallel"), _HYBRID),
    **dict.fromkeys(
        ("adaptive_localsgd", "asp", "dgc", "elastic", "fp16_allreduce", "heter_ccl_mode", "localsgd", "qat"),
        "it is not supported",
    ),
    **dict.fromkeys(("lamb", "lars"), "it is not supported. Make the optimizer that you want"),
    "amp": "it is not supported. Use amp.auto_cast, amp.decorate and fleet.distributed_scaler",
    "gradient_merge": "it is not supported. Call backward several times before a step",
    "sync_batch_norm": "it is not supported. Use nn.SyncBatchNorm.convert_sync_batchnorm",
}
_REFUSED_DEGREES = ("sep_degree", "ep_degree", "cp_degree", "cp_sharding_degree", "moe_sharding_degree")


class DistributedStrategy:
    """Settings for `fleet.init`. Assigning a dict to one named `*_configs` changes only the entries given.

    `hybrid_configs` has the degrees of parallelism, and `pipeline_configs` the micro-batches.
    """

    def __init__(self) -> None:
        vars(self).update(copy.deepcopy(SETTINGS))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"DistributedStrategy has no setting {name!r}.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in SETTINGS:
            raise TypeError(f"DistributedStrategy has no setting {name!r}.")
        if not isinstance(entries := vars(self)[name], dict):
            vars(self)[name] = value
            return
        if not isinstance(value, Mapping):
            raise TypeError(f"DistributedStrategy.{name} takes a dict, not {type(value).__name__}.")
        given = dict(value)
        if name == "hybrid_configs" and "order" in given:
            self.hybrid_parallel_order = list(given.pop("order"))
        if unknown := [key for key in given if key not in entries]:
            raise AssertionError(f"{name} has no entry {unknown[0]!r}. It has {', '.join(entries)}.")
        for key, entry in given.items():
            if isinstance(entries[key], Options) and isinstance(entry, Mapping):
                for option, choice in entry.items():
                    setattr(entries[key], option, choice)
            else:
                entries[key] = entry

    def __repr__(self) -> str:
        changed = (f"{name}={value!r}" for name, value in vars(self).items() if value != SETTINGS[name])
        return f"DistributedStrategy({', '.join(changed)})"

    def _check(self) -> None:
        """Refuse what would change results, and is not done."""
        for name, reason in _REFUSED.items():
            if getattr(self, name):
                refuse(f"DistributedStrategy.{name}", reason)
        for name in _REFUSED_DEGREES:
            if self.hybrid_configs[name] > 1:
                refuse(
                    f"hybrid_configs[{name!r}]", "it must be 1. Only dp, pp, sharding and mp are supported"
                )
        if self.gradient_scale_configs != SETTINGS["gradient_scale_configs"]:
            refuse("DistributedStrategy.gradient_scale_configs", "gradients are always averaged over ranks")
        if self.hybrid_configs["pp_configs"].use_dualpipev:
            refuse("pp_configs.use_dualpipev", "it is not supported")
        for name in ("mp_configs", "pp_configs"):
            if (mode := self.hybrid_configs[name].sync_mode) not in ("broadcast", "average"):
                raise ValueError(f"{name}.sync_mode is {mode!r}, but must be 'broadcast' or 'average'.")
