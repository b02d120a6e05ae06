"""A classifier that learns while the data streams in, in fixed memory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from . import models, recognize
    from .models import *  # noqa: F403
    from .recognize import *  # noqa: F403
    from .streams.changes import Alarm
    from .streams.evaluation import evaluate
    from .streams.keywords import run
    from .streams.teaching.lessons import Lessons
    from .streams.watch import Watch
    from .web.live.page import LivePage as LivePage

    __all__ = ["Alarm", "Lessons", "Watch", "evaluate", "run"]
    __all__ += models.__all__
    __all__ += recognize.__all__
else:
    _IN_STREAMS = {
        "Alarm": "changes",
        "Watch": "watch",
        "evaluate": "evaluation",
        "run": "keywords",
        "Lessons": "teaching.lessons",
    }

    # All loads on first use, so that the command line gets to run before NumPy does.
    def __getattr__(name: str) -> Any:
        if name.startswith("_") and name != "__all__":  # `from . import _module` asks here first
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "LivePage":  # it needs an extra, so `import *` leaves it out
            return import_module(".web.live.page", __name__).LivePage
        if name in _IN_STREAMS:
            return getattr(import_module(f".streams.{_IN_STREAMS[name]}", __name__), name)
        packages = [import_module(f".{package}", __name__) for package in ("models", "recognize")]
        public = {x: getattr(package, x) for package in packages for x in package.__all__}
        globals().update(public, __all__=[*public, *_IN_STREAMS])
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*__getattr__("__all__"), *globals()})
