"""Joint training: at each task, go on training on all data so far. The upper bound."""

from faultcl_lib.learners._neural import NeuralLearner


class Joint(NeuralLearner):
    continual = False


LEARNER = Joint
