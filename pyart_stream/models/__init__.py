"""The learners, their rules and the model file."""
