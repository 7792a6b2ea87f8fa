"""Fine-tuning: train on each task and keep nothing. The lower bound."""

from faultcl_lib.learners._neural import NeuralLearner

LEARNER = NeuralLearner
