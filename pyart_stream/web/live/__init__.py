"""The live page: a run's signal, answers, lessons and changes, in a browser."""
