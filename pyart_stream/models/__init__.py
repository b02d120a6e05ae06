"""The learners, their rules and the model file."""

from ..rules.rules import Rule, Rules
from ..rules.why import Why
from .answers import Answers, Decision, confidence_for
from .cbe import CBE, Elimination
from .cluster import FuzzyART
from .estimator import NotFittedError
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
    "Why",
    "confidence_for",
]
