"""What the estimators share: checking their input, and predicting from linear scores."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_scalar, validate_data

# Single precision is kept, since it halves the memory and time for images. All else becomes double.
FLOATS = (np.float64, np.float32)
BATCH = 1024  # rows at a time, where a whole copy of X would waste memory


def check_counts(**arguments: Any) -> None:
    for name, value in arguments.items():
        check_scalar(value, name, Integral, min_val=1)


def check_positive(*, or_zero: bool = False, **arguments: Any) -> None:
    for name, value in arguments.items():
        if not (isinstance(value, Real) and (0 < float(value) < np.inf or (or_zero and value == 0))):
            raise ValueError(
                f"{name} must be a positive number{' or zero' if or_zero else ''}, not {value!r}."
            )


def check_flags(**arguments: Any) -> None:
    for name, value in arguments.items():
        check_scalar(value, name, (bool, np.bool_))


def check_no_overflow(*results: ArrayLike) -> None:
    if not all(np.isfinite(result).all() for result in results):
        raise FloatingPointError("The fit diverged: its numbers overflowed. Scale the data down.")


def new_rows(model: BaseEstimator, X: ArrayLike) -> np.ndarray:
    """X as floats, once it is known to fit a model that has been trained."""
    check_is_fitted(model)
    return validate_data(model, X, reset=False, dtype=FLOATS, order="C")


def linear_scores(model: Any, X: ArrayLike) -> np.ndarray:
    X = new_rows(model, X)
    return np.vstack([X[rows] @ model.coef_.T for rows in gen_batches(len(X), BATCH)]) + model.intercept_


def with_ones(X: np.ndarray) -> np.ndarray:
    """X with a last column of ones, whose weight is the bias."""
    return np.column_stack([X, np.ones(len(X), X.dtype)])


def one_hot(y: ArrayLike, classes: int, examples: int) -> np.ndarray:
    """t[k, n] says whether example n has the label k."""
    t = np.arange(classes)[:, None] == np.ravel(y)
    if not t.shape[1] == np.count_nonzero(t) == examples:
        raise ValueError(f"y must hold {examples} labels, each a whole number from 0 to {classes - 1}.")
    return t


class Classifier(ClassifierMixin, BaseEstimator):
    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and each label's position in `classes_`."""
        rows, labels = validate_data(self, X, y, dtype=FLOATS, order="C")
        check_classification_targets(labels)
        self.classes_, positions = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("Training needs at least two classes, but y holds one class.")
        return rows, positions


class ScoringClassifier(Classifier):
    """Gives each class a score, by default a linear one. The highest wins; the lowest class wins a tie."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        return linear_scores(self, X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The class scores or, for two classes, how far the second leads the first."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        winners = self.class_scores(X).argmax(axis=1)
        return self.classes_[winners]


class SoftmaxClassifier(ScoringClassifier):
    """The scores are log-probabilities, up to a constant for each row."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self.class_scores(X).astype(float), axis=1)


class BinaryClassifier(Classifier):
    """One weight vector; a positive activation means `classes_[1]`."""

    coef_: np.ndarray
    intercept_: np.ndarray

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and the labels as -1 and 1."""
        rows, positions = super()._training_rows(X, y)
        if len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported; y has {len(self.classes_)} classes.")
        return rows, 2 * positions - 1

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return linear_scores(self, X)[:, 0]

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
