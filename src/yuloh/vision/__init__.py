"""Images: transforms, dataset readers and models."""

from . import datasets as datasets
from . import models as models
from . import ops as ops
from . import transforms as transforms
from .datasets import *  # noqa: F403
from .image import get_image_backend, image_load, set_image_backend
from .models import *  # noqa: F403
from .transforms import *  # noqa: F403

__all__ = ["get_image_backend", "image_load", "set_image_backend"]
