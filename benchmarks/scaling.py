"""Inputs that nothing was tuned on: other shapes, densities and precisions; tiny and tenfold sizes."""

from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline

import helpers as h

from .measure import row, seconds, timed
from .targets import COLUMNS, linear_models


def other_data(mnist: Any) -> None:
    row(*COLUMNS, header=True)
    linear_models("MNIST in float64", mnist.X_train.astype(float), mnist.y_train, mnist.X_test, mnist.y_test)
    X, y = make_classification(210_000, 100, n_informative=40, n_classes=7, random_state=0)
    linear_models("dense 200,000 × 100", X[:200_000], y[:200_000], X[200_000:], y[200_000:])
    posts = h.load_newsgroups()
    linear_models("word counts 3,000 × 819", posts.X_train, posts.y_train, posts.X_test, posts.y_test)


def sizes(mnist: Any) -> None:
    posts, random = h.load_newsgroups(), np.random.default_rng(0)
    digits = mnist.X_train, mnist.y_train
    components = h.PCA(50).fit_transform(mnist.X_train), mnist.y_train
    two_groups = posts.X_train, posts.y_train == 1
    jobs = [
        *(
            (model, digits)
            for model in (h.MostFrequent(), h.MulticlassPerceptron(), h.SoftmaxRegression(), h.GDA())
        ),
        *((stage, digits) for stage in (h.Binarize(), h.Deskew(), h.GradientHistograms(), h.PCA(100))),
        (h.FourierFeatures(1000), components),
        (h.QDA(), components),
        (h.Perceptron(4), two_groups),
        (h.LogisticRegression(), two_groups),
        (h.OneVsAll(h.Perceptron(1)), (posts.X_train, posts.y_train)),
        (h.MLPCV(), (random.normal(size=(5000, 3)), random.integers(4, size=5000))),
        (h.RidgeMAPCV(), (random.normal(size=(5000, 10)), random.normal(size=5000))),
    ]
    row("fit + predict or transform", "usual rows", "50 rows", "usual", "10 × usual", header=True)
    for model, (X, y) in jobs:
        cells, use = [], make_pipeline(model)
        for n in (50, len(X), 10 * len(X)):
            rows, labels = np.resize(X, (n, X.shape[1])), np.resize(y, n)
            apply = use.transform if hasattr(model, "transform") else use.predict
            fit_time = timed(lambda: use.fit(rows, labels), 0.5)[0]  # noqa: B023
            cells.append(f"{seconds(fit_time)} + {seconds(timed(lambda: apply(rows).shape, 0.5)[0])}")  # noqa: B023
        row(type(model).__name__, f"{len(X):,}", *cells)


def run() -> None:
    mnist = h.load_mnist()
    other_data(mnist)
    print()
    sizes(mnist)
