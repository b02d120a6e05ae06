"""A classifier that learns while the data streams in, in fixed memory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import models
    from .models import *  # noqa: F403

    __all__ = []
    __all__ += models.__all__
else:
    # The models load on first use, so that the command line gets to run before NumPy does.
    def __getattr__(name: str) -> Any:
        models = import_module(".models", __name__)
        globals().update({x: getattr(models, x) for x in models.__all__}, __all__=models.__all__)
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
