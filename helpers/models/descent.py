"""Two ways down a loss L(w), shared by logistic regression, softmax regression and the MLP.

gradient descent    w ← w - η ∇L(w)
L-BFGS              w ← w - η H ∇L(w),   where H estimates the inverse Hessian from the last few steps
"""

import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize
from sklearn.exceptions import ConvergenceWarning

from .base import check_no_overflow

WINDOW = 5  # progress is averaged over this many steps
MEMORY = 10  # how many steps H is built from
SMALL_LOSS = 0.01  # `tol` is a fraction of the loss, or of this if the loss is smaller
FLAT = 0.03  # at a minimum, the squared gradient is below this fraction of the loss
OUT_OF_STEPS = 1  # as scipy reports it


Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
Run = Iterator[tuple[np.ndarray, float]]


class Descent(NamedTuple):
    weights: np.ndarray
    losses: list[float]
    converged: bool


def gradient_descent(objective: Objective, w: np.ndarray, rate: float, steps: int) -> Run:
    """The weights and the loss at the start, and after each step."""
    for _ in range(steps + 1):
        loss, gradient = objective(w)
        check_no_overflow(loss)
        yield w, loss
        w = w - rate * gradient


def lbfgs(
    objective: Objective,
    w: np.ndarray,
    steps: int,
    tol: float,
    memory: int = MEMORY,
    small_loss: float = SMALL_LOSS,
    watch: Callable[[np.ndarray], None] | None = None,
) -> Descent:
    """scipy's L-BFGS, until the loss is nearly flat and a step gains less than the fraction `tol` of it."""
    losses: list[float] = []
    gradient = np.zeros_like(w)

    def evaluate(w: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal gradient
        loss, gradient = objective(w)
        if not losses:
            check_no_overflow(loss)
            losses.append(float(loss))
        return loss, gradient

    def is_flat(limit: float) -> bool:
        return bool(gradient @ gradient < limit * max(losses[-1], small_loss))

    def after_step(intermediate_result: OptimizeResult) -> None:
        losses.append(loss := float(intermediate_result.fun))
        if watch:
            watch(intermediate_result.x.copy())
        gain = (losses[-1 - WINDOW] - loss) / WINDOW if len(losses) > WINDOW else loss
        if min(gain, loss) < tol * max(loss, small_loss) and is_flat(tol**0.5):
            raise StopIteration

    options = {"maxiter": steps, "maxfun": np.inf, "maxcor": memory, "ftol": 0, "gtol": 0}
    result = minimize(evaluate, w, jac=True, method="L-BFGS-B", callback=after_step, options=options)
    # scipy also stops when no step helps, whether through rounding at the minimum or a wrong gradient.
    return Descent(result.x, losses, converged=result.status != OUT_OF_STEPS and is_flat(max(tol**0.5, FLAT)))


def warn_unconverged(model: object, steps: int) -> None:
    message = (
        f"{type(model).__name__} had not converged after {steps} steps. If that is the limit, raise `steps` "
        "or `tol`. If you edited the loss, check its gradient."
    )
    warnings.warn(message, ConvergenceWarning, stacklevel=3)
