"""What an estimator saved in an older format needs in order to be one of today's, and predict as it did."""

from typing import Any

import numpy as np

from ..models.columns import cholesky_factor, principal_rows, square_root

State = dict[str, Any]

# Arguments added in version 2, with the values nearest to what version 1 did.
NEW_ARGUMENTS: dict[str, State] = {
    "Perceptron": {"average": False, "patience": None},
    "LogisticRegression": {"tol": 1e-3},
    "SoftmaxRegression": {"learning_rate": None},
    "MLP": {"l2": 0, "tol": 3e-4},
    "MLPCV": {"l2": 0, "tol": 3e-4},
}
# Attributes that a fit has set since version 2. None says that the file did not record them.
NEW_RESULTS = {
    "LogisticRegression": ["converged_"],
    "SoftmaxRegression": ["converged_"],
    "MLP": ["converged_", "loss_curve_"],
    "MLPCV": ["converged_", "loss_curve_", "cv_converged_"],
}


def migrated(name: str, state: State, version: int) -> State:
    for step in (from_version_1, from_version_2)[version - 1 :]:
        state = step(name, state)
    return state


def from_version_2(name: str, state: State) -> State:
    if name == "SoftmaxRegression":
        return state | {"l2": 0}
    if name != "GDA" or "n_features_in_" not in state:
        return state
    if (residuals := state.pop("residuals_")) is not None:
        return state | {"root_": principal_rows(residuals / np.sqrt(len(residuals))), "factor_": None}
    sigma = state["covariance_"]
    return state | {
        "root_": None,
        "factor_": cholesky_factor(sigma, state["eps_"], lambda: square_root(sigma)),
    }


def from_version_1(name: str, state: State) -> State:
    state = NEW_ARGUMENTS.get(name, {}) | state
    if "n_features_in_" not in state:  # it was saved untrained
        return state
    match name:
        case "MLP" | "MLPCV":
            weights = weights_on_raw_inputs(state["weights_"], state.pop("mean_"), state.pop("scale_"))
            state |= {"weights_": weights, "l2_": 0}
        case "GDA":
            state["residuals_"] = None
        case "QDA":
            state["eps_"] = state["eps"]
        case "RidgeMAPCV":
            state["betas_"] = np.array(state["betas"], float)
    return dict.fromkeys(NEW_RESULTS.get(name, [])) | state


def weights_on_raw_inputs(weights: list[np.ndarray], mean: np.ndarray, scale: np.ndarray) -> list[np.ndarray]:
    """Version 1 kept a stack of one network, whose inputs were (x - mean) / scale."""
    V, W = (layer[0].astype(float) for layer in weights)
    slopes = V[:, :-1] / scale
    return [np.column_stack([slopes, V[:, -1] - slopes @ mean]), W]
