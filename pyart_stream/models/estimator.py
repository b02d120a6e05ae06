"""scikit-learn's conventions, kept without importing scikit-learn."""

import inspect
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from numbers import Integral, Real
from typing import Any


class NotFittedError(ValueError, AttributeError):
    """The model has learned nothing yet."""


def familiar(own: type[Exception], name: str) -> Any:
    """Our exception or warning, which is also scikit-learn's of this name if that is loaded."""
    theirs = getattr(sys.modules.get("sklearn.exceptions"), name, own)
    if issubclass(theirs, own):
        return theirs
    return type(name, (own, theirs), {"__reduce__": lambda error: (theirs, error.args)})


def whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high:
        return int(value)
    raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, not {value!r}.")


def number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and low <= float(value) <= high:
        return float(value)
    raise ValueError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}.")


def one_of(name: str, value: Any, options: Collection[Any]) -> Any:
    if isinstance(value, str | Integral) and value in options:
        return value
    raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


@cache
def _defaults_of(kind: Any) -> Mapping[str, Any]:
    """Parameters are the arguments of `__init__`, stored as given and checked when first used."""
    _, *parameters = inspect.signature(kind.__init__).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters}


def defaults_of(estimator: Any) -> Mapping[str, Any]:
    return _defaults_of(estimator.__class__)


def params_of(estimator: Any) -> dict[str, Any]:
    return {name: getattr(estimator, name) for name in defaults_of(estimator)}


def check_names(estimator: Any, names: Iterable[str]) -> None:
    known = defaults_of(estimator)
    for name in names:
        if name not in known:
            raise ValueError(
                f"{type(estimator).__name__} has no parameter {name!r}. "
                f"It has {', '.join(known) or 'none'}."
            )


def as_call(estimator: Any) -> str:
    """The call that would make it, less the default arguments."""
    defaults = defaults_of(estimator)
    changed = (
        f"{name}={value!r}"
        for name, value in params_of(estimator).items()
        if repr(value) != repr(defaults[name])
    )
    return f"{type(estimator).__name__}({', '.join(changed)})"


def sklearn_tags(kind: str) -> Any:
    from sklearn import utils  # only scikit-learn asks

    return utils.Tags(
        estimator_type=kind,
        target_tags=utils.TargetTags(
            required=kind != "clusterer", multi_output=kind == "regressor"
        ),
        classifier_tags=utils.ClassifierTags() if kind == "classifier" else None,
        regressor_tags=utils.RegressorTags() if kind == "regressor" else None,
        input_tags=utils.InputTags(allow_nan=True),
    )
