"""Any learner as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from faultcl_lib.learners import Learner, make_learner


class Classifier(ClassifierMixin, BaseEstimator):
    """Each row of ``X`` is a window. `fit` starts afresh, and `partial_fit` learns one more task.

    >>> from sklearn.model_selection import cross_val_score
    >>> from faultcl_lib import simulate
    >>> signals = [simulate(at).signal[:20480] for at in ("healthy", "outer")]
    >>> X = np.reshape(signals, (40, 1024))
    >>> y = 20 * ["healthy"] + 20 * ["outer"]
    >>> cross_val_score(Classifier("spectral"), X, y, cv=2).tolist()
    [1.0, 1.0]
    """

    def __init__(self, method: str | type[Learner] = "spectral", **settings: Any) -> None:
        self.method = method
        self.settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The method, and the settings that were given."""
        return {"method": self.method, **self.settings}

    def set_params(self, **params: Any) -> Self:
        """Change the method or any of its settings, for the next `fit`."""
        self.method = params.pop("method", self.method)
        self.settings = self.settings | params
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Learn these windows as the first task of a new learner."""
        return self._learn(make_learner(self.method, **self.settings), X, y)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Learn one more task. Labels need not be announced, so ``classes`` is not used."""
        return self._learn(self.learner_, X, y) if hasattr(self, "learner_") else self.fit(X, y)

    def _learn(self, learner: Learner, X: Any, y: Any) -> Self:
        first = learner.task == 0
        X, y = validate_data(self, X, y, reset=first)
        check_classification_targets(y)
        known = y[:0] if first else self.classes_
        classes = np.unique(np.concatenate([known, y]))
        self.learner_ = learner.learn(X, y)
        self.classes_: np.ndarray = classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (n, classes), in the order of ``classes_``."""
        check_is_fitted(self, "learner_")
        prediction = self.learner_.predict(validate_data(self, X, reset=False))
        columns = [self.learner_.labels.index(str(each)) for each in self.classes_.tolist()]
        return prediction.probabilities[:, columns]

    def predict(self, X: Any) -> np.ndarray:
        """The most likely class of each window."""
        check_is_fitted(self, "learner_")
        names = self.learner_.classify(validate_data(self, X, reset=False))
        position = {str(each): i for i, each in enumerate(self.classes_.tolist())}
        return self.classes_[[position[name] for name in names.tolist()]]
