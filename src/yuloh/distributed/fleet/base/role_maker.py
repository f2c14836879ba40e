"""What a process is in its job. Here every one is a worker."""

from __future__ import annotations

from typing import Any

from ..._refusals import PARAMETER_SERVER, refuse, refused_class


class Role:
    """The parts that a process can have in Paddle."""

    WORKER, SERVER, HETER_WORKER, ALL, COORDINATOR = range(1, 6)


class PaddleCloudRoleMaker:
    """Tells `fleet.init` that the launcher has described the job."""

    def __init__(self, is_collective: bool = False, **kwargs: Any) -> None:
        if not is_collective:
            refuse("PaddleCloudRoleMaker(is_collective=False)", PARAMETER_SERVER)


UserDefinedRoleMaker = refused_class(
    "UserDefinedRoleMaker",
    PARAMETER_SERVER,
    lambda is_collective=False, init_gloo=False, **kwargs: None,
    PaddleCloudRoleMaker,
)
