"""What a front end provides to a Recognizer."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from .columns import Columns
from .estimator import as_call, check_names, params_of
from .table import Floats


class Features(NamedTuple):
    """`rows` has the shape (samples, variants, features). Variant 0 is the sample as it came."""

    rows: Floats
    names: tuple[str, ...] | None = None


class FrontEnd:
    """Turns raw samples into features. It has parameters, and learns nothing itself."""

    kind: ClassVar[str]
    _by_kind: ClassVar[dict[str, type["FrontEnd"]]] = {}
    _unit: ClassVar[str] = "sample"  # what a person calls one
    _settle: ClassVar[int] = 1  # equal answers that make a change of label
    _has_optional_features: ClassVar[bool] = False  # whether a sound sample may lack some
    model_settings: ClassVar[dict[str, Any]] = {}  # of the learner, when none is given
    _stream_settings: ClassVar[dict[str, float]] = {}  # of the default learner's core, in any case
    _unsaved_params: ClassVar[dict[str, Any]] = {}  # what a file means by leaving them out
    # For a front end with several networks, how many features each takes. A row goes to the
    # first that is wide enough for the values before its trailing NaNs.
    _network_widths: ClassVar[tuple[int, ...]] = ()

    def __init__(self) -> None:
        pass

    @property
    def _fixed_rate(self) -> int | None:
        """The rows a second that its parameters are set for, if they count in seconds."""
        return None

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            cls._by_kind[cls.kind] = cls

    @property
    def aspects(self) -> tuple[str, ...]:
        """The names of each channel's features, if it has channels."""
        return ()

    @property
    def _variants(self) -> int:
        """The rows that the model learns for one sample."""
        return 1

    def _suited_to(self, params: Mapping[str, Any]) -> "FrontEnd":
        """Itself, or a front end that has made its open choices for a new learner like this."""
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return params_of(self)

    def _saved_params(self) -> dict[str, Any]:
        unsaved = self._unsaved_params.items()
        return {name: x for name, x in self.get_params().items() if (name, x) not in unsaved}

    def set_params(self, **params: Any) -> "FrontEnd":
        check_names(self, params)
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        return as_call(self)

    def _encode(self, samples: Sequence[Any], learning: bool) -> Features:
        """One variant of each sample, or with `learning` as many as are worth learning.

        A row of NaNs has no answer and is not learned. Raises ValueError for a bad sample.
        """
        raise NotImplementedError

    def _channels(self, features: Columns) -> Columns:
        """The columns of the raw rows behind a model's features, if raw samples have columns."""
        return features

    def _board_settings(self, n_features: int) -> dict[str, int]:
        """The fields of the core's `art_front`, for a model with this many features."""
        return {}

    def _mismatch(self, given: int, learned: int) -> str:
        """Why samples that give `given` features do not suit a model that has `learned`."""
        return f"{self!r} gives {given} features, but the model learned from {learned}."

    def transform(self, samples: Sequence[Any]) -> Floats:
        """A row of features for each sample."""
        return self._encode(samples, False).rows[:, 0]
