"""A multilayer perceptron with one hidden layer, and the choice of its width by cross-validation.

    z = Vx        h = z + √(z² + 1)        p = softmax(Wh + b)        loss = -log p[y]
    e = p - t     ∂loss/∂W = e hᵀ          ∂loss/∂V = (Wᵀe ⊙ h′) xᵀ,   where h′ = h / √(z² + 1)

t is the label y, one-hot, and x ends with a 1. The smooth ramp h is twice Barron's squareplus (2021).
"""

from collections.abc import Sequence
from typing import Self

import numpy as np
from joblib import Parallel, cpu_count, delayed
from numpy.typing import ArrayLike
from sklearn.model_selection import KFold
from sklearn.utils import check_random_state, gen_batches

from .base import BATCH, SoftmaxClassifier, check_counts, check_positive, new_rows, one_hot, with_ones
from .cores import blocks_of, one_blas_thread, summed
from .descent import lbfgs, warn_unconverged
from .whitening import whitening

HIDDEN_START, OUTPUT_START = 2.0, 0.1  # the spread of the first z, and of the first W
SMALL_LOSS = 0.25  # `tol` is a fraction of at least this: below it, a long tail of steps changes little
NOISY_COLUMNS = 200  # with more columns, the faint directions hold ever more noise for the network to fit
# This loss curves in more ways than a linear model's, so L-BFGS remembers more steps, as far as room allows.
MEMORY, ROOM = (5, 30), 2**18
MOST_STEPS = 1000
MOST_WORKERS = 4  # processes for the folds; each needs its own memory


def forward(V: np.ndarray, W: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The class scores, h and h′. Each array has a column for each example, and W ends with b."""
    z = V @ x
    root = np.sqrt(z * z + 1)
    h = z + root
    return W[:, :-1] @ h + W[:, -1:], h, h / root


def backpropagate(
    V: np.ndarray, W: np.ndarray, x: np.ndarray, t: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The summed loss, and its gradients by V and W."""
    scores, h, slope = forward(V, W, x)
    scores -= scores.max(axis=0)  # the log-sum-exp trick: nothing overflows
    odds = np.exp(scores)
    total = odds.sum(axis=0)
    error = odds / total - t
    dW = np.column_stack([error @ h.T, error.sum(axis=1)])
    dV = (W[:, :-1].T @ error * slope) @ x.T
    return np.log(total).sum() - np.vdot(t, scores), dV, dW


def mlp_loss(
    V: np.ndarray, W: np.ndarray, X: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The mean cross-entropy, and its gradients by V and W. The biases are last; y holds row numbers of W."""
    if V.shape[1] != X.shape[1] + 1 or W.shape[1] != len(V) + 1:
        raise ValueError("V and W need a column for each of their inputs, and one more for the bias.")
    loss, dV, dW = backpropagate(V, W, with_ones(X).T, one_hot(y, len(W), len(X)))
    return loss / len(X), dV / len(X), dW / len(X)


def default_penalty(rows: int, columns: int) -> float:
    """More columns leave more noise to fit, but on few rows a strong penalty would overrule the data."""
    return min(2, columns**2 / 150, 0.3 + rows / 10_000) * min(1, rows / 100) ** 2


class MLP(SoftmaxClassifier):
    """L-BFGS minimises (Σ -log p[y] + λ(D‖V‖² + ‖W‖²)) / N, and sets `weights_` to [V, W].

    It trains on the D whitened inputs. λ is `l2_`, and `l2=0` is maximum likelihood. Of `restarts` random
    starts, the one with the lowest loss is kept.
    """

    def __init__(
        self,
        hidden: int = 16,
        steps: int | None = None,
        restarts: int = 1,
        random_state: int | None = 0,
        l2: float | None = None,
        tol: float = 1e-3,
    ) -> None:
        self.hidden = hidden
        self.steps = steps
        self.restarts = restarts
        self.random_state = random_state
        self.l2 = l2
        self.tol = tol

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X, y = self._training_rows(X, y)
        self.l2_ = default_penalty(*X.shape) if self.l2 is None else self.l2
        check_positive(l2=self.l2_, tol=self.tol, or_zero=True)
        check_counts(steps=self._steps(), restarts=self.restarts)
        B = whitening(X, damping=X.shape[1] / NOISY_COLUMNS)
        x = np.empty((B.shape[1], len(X)), np.float32)  # once whitened, single precision is enough
        for rows in gen_batches(len(X), BATCH):
            x[:, rows] = B.T @ with_ones(X[rows]).T
        t = one_hot(y, len(self.classes_), len(y)).astype(np.float32)
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        self.hidden_ = self._choose_width(x, t, seed)
        V, W, self.loss_curve_, self.converged_ = self._train(x, t, self.hidden_, seed)
        self.weights_ = [V @ B.T, W.astype(float)]
        if not self.converged_:
            warn_unconverged(self, len(self.loss_curve_) - 1)
        return self

    def class_scores(self, X: ArrayLike) -> np.ndarray:
        X = new_rows(self, X)
        V, W = self.weights_
        return np.hstack([forward(V, W, with_ones(X[rows]).T)[0] for rows in gen_batches(len(X), BATCH)]).T

    def _steps(self) -> int:
        return MOST_STEPS if self.steps is None else self.steps

    def _choose_width(self, x: np.ndarray, t: np.ndarray, seed: int) -> int:
        check_counts(hidden=self.hidden)
        return self.hidden

    def _train(self, x: np.ndarray, t: np.ndarray, hidden: int, seed: int) -> tuple:
        """V, W, the loss after each step, and whether it converged."""
        (inputs, N), random = x.shape, np.random.default_rng(seed)
        blocks = [(x[:, some], t[:, some]) for some in blocks_of(N, inputs)]
        sizes = hidden * inputs, len(t) * (hidden + 1)
        penalties = self.l2_ * np.repeat([inputs - 1, 1], sizes)
        spreads = np.repeat([HIDDEN_START / np.sqrt(inputs), OUTPUT_START], sizes)

        def layers(w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            w = w.astype(np.float32)
            return w[: sizes[0]].reshape(hidden, -1), w[sizes[0] :].reshape(len(t), -1)

        def objective(w: np.ndarray) -> tuple[float, np.ndarray]:
            V, W = layers(w)
            loss, dV, dW = summed(lambda block: backpropagate(V, W, *block), blocks)
            pull = penalties * w
            return (loss + pull @ w) / N, (np.concatenate([dV, dW], axis=None) + 2 * pull) / N

        starts = random.normal(0, spreads, (self.restarts, len(spreads)))
        memory = np.clip(ROOM // len(spreads), *MEMORY)
        descents = [lbfgs(objective, w, self._steps(), self.tol, memory, SMALL_LOSS) for w in starts]
        w, losses, converged = min(descents, key=lambda descent: descent.losses[-1])
        return *layers(w), losses, converged


class MLPCV(MLP):
    """Picks the `hidden_` with the fewest validation errors (the smallest on a tie), then refits on all rows.

    `cv_errors_` and `cv_converged_` have a row for each of `widths` and a column for each fold.
    """

    def __init__(
        self,
        widths: Sequence[int] = (1, 2, 4, 8, 16, 32),
        folds: int = 10,
        steps: int | None = None,
        restarts: int = 1,
        random_state: int | None = 0,
        l2: float | None = None,
        tol: float = 1e-3,
    ) -> None:
        self.widths = widths
        self.folds = folds
        self.steps = steps
        self.restarts = restarts
        self.random_state = random_state
        self.l2 = l2
        self.tol = tol

    def _choose_width(self, x: np.ndarray, t: np.ndarray, seed: int) -> int:
        if np.ndim(self.widths) != 1 or not len(self.widths):
            raise ValueError("widths must be a list of one or more whole numbers.")
        check_counts(**{f"widths[{i}]": width for i, width in enumerate(self.widths)})
        folds = list(KFold(self.folds, shuffle=True, random_state=seed).split(x.T))

        def validate(hidden: int, kept: np.ndarray, held: np.ndarray) -> tuple[int, bool]:
            V, W, _, converged = self._train(x.take(kept, axis=1), t.take(kept, axis=1), hidden, seed)
            predicted = forward(V, W, x[:, held])[0].argmax(axis=0)
            return np.sum(predicted != t[:, held].argmax(axis=0)), converged

        jobs = (delayed(validate)(hidden, *fold) for hidden in self.widths for fold in folds)
        results = Parallel(min(cpu_count(), MOST_WORKERS))(jobs)
        mistakes, converged = np.transpose(results).reshape(2, len(self.widths), len(folds))
        self.cv_errors_, self.cv_converged_ = mistakes / [len(held) for _, held in folds], converged == 1
        if not self.cv_converged_.all():
            warn_unconverged(self, self._steps())
        return int(min(zip(mistakes.sum(axis=1), self.widths, strict=True))[1])
