"""The learners, their rules and the model file."""

from ..rules.rules import Rule, Rules
from .answers import Answers, Decision
from .cbe import CBE, Elimination
from .cluster import FuzzyART
from .estimator import NotFittedError, one_of
from .fuzzy import FuzzyARTMAP
from .learner import Learner
from .micro import BoostedARTMAP, MicroARTMAP, TargetWarning
from .probart import ProbART
from .regressor import FuzzyARTMAPRegressor
from .rule_set import RuleSet
from .state import CapacityWarning
from .storage import ModelFileError, ModelLock
from .stream import StreamARTMAP

__all__ = [
    "ALGORITHMS",
    "CBE",
    "Answers",
    "BoostedARTMAP",
    "CapacityWarning",
    "Decision",
    "Elimination",
    "FuzzyART",
    "FuzzyARTMAP",
    "FuzzyARTMAPRegressor",
    "Learner",
    "MicroARTMAP",
    "ModelFileError",
    "ModelLock",
    "NotFittedError",
    "ProbART",
    "Rule",
    "RuleSet",
    "Rules",
    "StreamARTMAP",
    "TargetWarning",
    "learner_class",
]

_LEARNERS: dict[str, type[Learner]] = {
    learner.algorithm: learner
    for learner in (StreamARTMAP, FuzzyARTMAP, MicroARTMAP, BoostedARTMAP, ProbART, CBE, FuzzyART)
}
ALGORITHMS = tuple(_LEARNERS)


def learner_class(algorithm: str) -> type[Learner]:
    """The class that `--algorithm` names."""
    return _LEARNERS[one_of("algorithm", algorithm, ALGORITHMS)]
