"""The forward pass, backpropagation and training of two-layer networks.

Many networks are handled at once: each array has a leading axis with one entry per network, and one
column per example. The last column of each weight matrix is the bias.
"""

import numpy as np

from .cross_entropy import cross_entropy

Weights = list[np.ndarray]
BATCH, RATE = 256, 0.2


def forward(weights: Weights, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Class scores, hidden activations h, and √(z² + 1). `inputs` ends with a row of ones.

    The smooth ramp h = z + √(z² + 1) has softplus's shape without its exp and log.
    """
    V, W = weights
    z = V @ inputs
    root = np.sqrt(z * z + 1)
    hidden = z + root
    return W[..., :-1] @ hidden + W[..., -1:], hidden, root


def backpropagate(weights: Weights, inputs: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> Weights:
    """The gradients of `losses` with respect to both layers."""
    scores, hidden, root = forward(weights, inputs)
    output_error = cross_entropy(scores, targets)[1] * shares[:, None]
    hidden_error = (weights[1][..., :-1].mT @ output_error) * hidden / root  # the ramp's slope is h / root
    output_gradient = np.concatenate([output_error @ hidden.mT, output_error.sum(axis=2)[..., None]], axis=2)
    return [hidden_error @ inputs.T, output_gradient]


def class_scores(weights: Weights, inputs: np.ndarray) -> np.ndarray:
    """The forward pass, a batch at a time so that the hidden layer stays small."""
    starts = range(0, inputs.shape[1], BATCH)
    return np.concatenate([forward(weights, inputs[:, i : i + BATCH])[0] for i in starts], axis=2)


def losses(weights: Weights, inputs: np.ndarray, targets: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Each network's cross-entropy, with its examples weighted by its row of `shares`."""
    return np.vecdot(cross_entropy(class_scores(weights, inputs), targets)[0], shares)


def train(
    inputs: np.ndarray,
    targets: np.ndarray,
    uses: np.ndarray,
    hidden: int,
    steps: int,
    restarts: int,
    seed: int,
) -> Weights:
    """One network for each row of `uses`, which marks its examples; each is the best of `restarts` starts.

    The optimiser is Adam (Kingma and Ba, 2015), with a rate that falls linearly to zero.
    """
    random, count, n = np.random.default_rng(seed), len(uses) * restarts, inputs.shape[1]
    shares = np.repeat(uses / uses.sum(axis=1, keepdims=True), restarts, axis=0).astype(inputs.dtype)
    weights = [
        random.normal(0, 4 / np.sqrt(len(inputs)), (count, hidden, len(inputs))).astype(inputs.dtype),
        random.normal(0, 0.1, (count, len(targets), hidden + 1)).astype(inputs.dtype),
    ]
    means, squares = [0 * layer for layer in weights], [0 * layer for layer in weights]
    batch_rows = np.array_split(random.permutation(n), -(-n // BATCH))
    batches = [[array.take(rows, axis=1) for array in (inputs, targets, shares)] for rows in batch_rows]
    for step in range(steps):
        gradients = backpropagate(weights, *batches[step % len(batches)])
        rate = RATE * (1 - step / steps) * (1 - 0.9 ** (step + 1)) ** 0.5 / (1 - 0.8 ** (step + 1))
        for layer, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.2 * (gradient - mean)
            square += 0.1 * (gradient**2 - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-12)
    best = losses(weights, inputs, targets, shares).reshape(-1, restarts).argmin(axis=1)
    return [layer[best + np.arange(0, count, restarts)] for layer in weights]
