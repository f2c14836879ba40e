"""What the readers of image datasets share."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ...framework._dtypes import get_default_dtype
from ...io._published import PublishedDataset
from ...tensor._conversions import astype
from ...tensor._tensor import Tensor
from .. import image


class Reader(PublishedDataset):
    def __init__(
        self, mode: str, modes: Collection[str], transform: Callable[[Any], Any] | None, backend: str | None
    ) -> None:
        super().__init__(mode, modes)
        self.backend = image._checked(
            image.get_image_backend() if backend is None else backend, ("pil", "cv2")
        )
        self.transform = transform
        self.dtype = get_default_dtype()

    def _finish(self, picture: Any) -> Any:
        """Apply the transform. For the cv2 backend, the result is in the default dtype."""
        if self.transform is not None:
            picture = self.transform(picture)
        if self.backend == "pil":
            return picture
        return astype(picture, self.dtype) if isinstance(picture, Tensor) else np.asarray(picture, self.dtype)
