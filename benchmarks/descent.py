"""Softmax, logistic regression and the MLP beside scikit-learn's fastest settings, validation included."""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier

import helpers as h

from .measure import row, seconds, timed
from .scaling import shapes
from .targets import COLUMNS, SEED, Split, accuracy_race, fits, race, thread_settings

Sample = tuple[np.ndarray, np.ndarray]
L2 = 0.5
SIZES, WIDTHS = (100, 200, 500, 1000, 2000, 5000), [1, 2, 4, 8, 16, 32]


def linear_race(name: str, model: Any, data: Split) -> None:
    """The peer's default objective, C = 1, which is l2 = 0.5. Only ours penalises the bias too."""
    X, y, X_test, y_test = data
    peers = thread_settings(lambda: LogisticRegression().fit(X, y))
    if np.count_nonzero(X) < X.size / 10:
        sparse = thread_settings(lambda: LogisticRegression().fit(csr_array(X), y))
        peers |= {f"sparse, {key}": job for key, job in sparse.items()}

    def quality(fitted: Any) -> str:
        objective = log_loss(y, fitted.predict_proba(X)) + L2 * np.sum(fitted.coef_**2) / len(y)
        return f"{fitted.score(X_test, y_test):.4f} ({objective:.4f})"

    race(name, lambda: model.fit(X, y), peers, quality, "accuracy (objective)")


def smudged(images: np.ndarray) -> np.ndarray:
    """Harder images with no zeros to skip: blurred, dark on light, and noisy."""
    blurred = gaussian_filter(images.reshape(-1, 28, 28), (0, 1.5, 1.5)).reshape(images.shape)
    return 1 - blurred + 0.05 * np.random.default_rng(SEED).standard_normal(images.shape, np.float32)


def mixture(seed: int) -> tuple[list[Sample], Sample]:
    """Training sets of each size and a test set, from four Gaussians with random means and shapes."""
    random = np.random.default_rng(seed)
    means, spreads = random.normal(size=(4, 3)), 0.8 * random.normal(size=(4, 3, 3))

    def draw(n: int) -> Sample:
        y = random.integers(4, size=n)
        return means[y] + np.einsum("nij,nj->ni", spreads[y], random.normal(size=(n, 3))), y

    return [draw(n) for n in SIZES], draw(100_000)


def mlp_study(seed: int) -> tuple[list[float], list[float]]:
    """Our seconds and mean test error, and the peer's. One run each, since the peer's is long."""
    sets, test = mixture(seed)

    def search() -> GridSearchCV:
        network = MLPClassifier(solver="lbfgs", random_state=0)
        return GridSearchCV(network, {"hidden_layer_sizes": WIDTHS}, cv=10, n_jobs=-1)

    def study(make: Any) -> list[float]:
        make().fit(*sets[0])  # starts the peer's workers
        time, models = timed(lambda: [make().fit(*sample) for sample in sets], budget=1e-9)
        return [time, np.mean([1 - model.score(*test) for model in models])]

    return study(lambda: h.MLPCV(WIDTHS, 10)), study(search)


def run() -> None:
    mnist = h.load_mnist()
    X, y, X_test, y_test = mnist.X_train, mnist.y_train, mnist.X_test, mnist.y_test
    row(*COLUMNS, header=True)
    linear_race("softmax, MNIST", h.SoftmaxRegression(l2=L2), (X, y, X_test, y_test))
    hard = smudged(X), y, smudged(X_test), y_test
    linear_race("softmax, smudged MNIST", h.SoftmaxRegression(l2=L2), hard)
    for name, data in shapes(mnist):
        linear_race(f"softmax, {name}", h.SoftmaxRegression(l2=L2), data)
    pair, test_pair = np.isin(y, [3, 5]), np.isin(y_test, [3, 5])
    two = X[pair], y[pair], X_test[test_pair], y_test[test_pair]
    linear_race("logistic, MNIST 3 against 5", h.LogisticRegression(l2=L2), two)
    five_epochs = fits({"5 epochs": MLPClassifier(16, max_iter=5, random_state=0)}, X, y)
    accuracy_race("MLP(16), MNIST", h.MLP(16), five_epochs, (X, y, X_test, y_test))
    (ours, our_error), (peer, peer_error) = np.mean([mlp_study(SEED + k) for k in range(5)], axis=0)
    row(
        "MLP study, mean of five mixtures",
        seconds(ours),
        f"{seconds(peer)} (all cores)",
        f"{peer / ours:.1f}×",
        f"mean error {our_error:.4f} / {peer_error:.4f}",
        "",
    )
