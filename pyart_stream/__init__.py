"""A classifier that learns while the data streams in, in fixed memory."""

from . import models
from .models import *  # noqa: F403

__all__ = []
__all__ += models.__all__
