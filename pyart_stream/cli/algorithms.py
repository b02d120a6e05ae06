"""The learners that `--algorithm` names."""

from ..models import (
    CBE,
    BoostedARTMAP,
    FuzzyART,
    FuzzyARTMAP,
    Learner,
    MicroARTMAP,
    ProbART,
    StreamARTMAP,
)

ALGORITHMS: dict[str, type[Learner]] = {
    learner.algorithm: learner
    for learner in (StreamARTMAP, FuzzyARTMAP, MicroARTMAP, BoostedARTMAP, ProbART, CBE, FuzzyART)
}
