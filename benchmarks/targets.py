"""Each fit beside scikit-learn's fastest settings, from the same dense arrays, validation included."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import Perceptron, RidgeCV
from threadpoolctl import threadpool_limits

import helpers as h

from .measure import Job, extra_megabytes, row, seconds, timed

COLUMNS = (
    "job",
    "ours",
    "peer (its fastest setting)",
    "ratio",
    "quality: ours / peer",
    "extra MB: ours / peer",
)
BUDGET = 0.5  # seconds of repeats for each setting
TOO_LONG_TO_REPEAT = 3  # seconds; a slower peer is not run again for its memory
SEED = 9000  # generated data starts here, away from the seeds on which the defaults were chosen
Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]  # X, y, X_test, y_test


def thread_settings(job: Job) -> dict[str, Job]:
    return {"all threads": job, "1 thread": threadpool_limits.wrap(1)(job)}


def race(name: str, ours: Job, peers: dict[str, Job], quality: Callable[[Any], str], unit: str) -> None:
    ours()  # compiles, which is timed apart
    our_time, our_result = timed(ours, BUDGET)
    tried = {setting: timed(job, BUDGET) for setting, job in peers.items()}
    best = min(tried, key=lambda setting: tried[setting][0])
    peer_time, peer_result = tried[best]
    scores = f"{unit} {quality(our_result)} / {quality(peer_result)}"
    peer_memory = f"{extra_megabytes(peers[best]):.0f}" if peer_time < TOO_LONG_TO_REPEAT else "not measured"
    memory = f"{extra_megabytes(ours):.0f} / {peer_memory}"
    times = seconds(our_time), f"{seconds(peer_time)} ({best})"
    row(name, *times, f"{peer_time / our_time:.1f}×", scores, memory)


def fits(models: dict[str, Any], *data: np.ndarray) -> dict[str, Job]:
    """Each of the peer's solvers, under each thread setting."""
    return {
        f"{solver}, {threads}": job
        for solver, model in models.items()
        for threads, job in thread_settings(partial(model.fit, *data)).items()
    }


def accuracy_race(name: str, model: Any, peers: dict[str, Job], data: Split) -> None:
    race(
        name, lambda: model.fit(*data[:2]), peers, lambda fitted: f"{fitted.score(*data[2:]):.4f}", "accuracy"
    )


def perceptron(label: str, data: Split) -> None:
    """Ten shuffled passes on each side, or as many as ours takes to reach a clean one."""
    X, y = data[:2]
    ours = h.MulticlassPerceptron(10, average=True)
    passes = len(ours.fit(X, y).mistakes_)

    def peer(rows: Any) -> Perceptron:
        return Perceptron(max_iter=passes, tol=None, n_jobs=-1).fit(rows, y)

    peers = {"dense": lambda: peer(X)}
    if np.count_nonzero(X) < X.size / 2:
        peers["sparse"] = lambda: peer(csr_array(X))
    accuracy_race(f"perceptron, {label}", ours, peers, data)


def gda(label: str, data: Split) -> None:
    solver = "lsqr" if len(data[0]) > data[0].shape[1] else "svd"  # the other is several times slower
    accuracy_race(
        f"GDA, {label}", h.GDA(), fits({solver: LinearDiscriminantAnalysis(solver)}, *data[:2]), data
    )


def qda(label: str, data: Split) -> None:
    peer = QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.01)  # unshrunk, it refuses blank pixels
    accuracy_race(f"QDA, {label}", h.QDA(), fits({"eigen": peer}, *data[:2]), data)


def pca(label: str, data: Split, dimensions: int = 50) -> None:
    X = data[0]
    solvers = ["covariance_eigh"] if len(X) > X.shape[1] else ["full"]
    if len(X) < 10 * X.shape[1]:
        solvers.append("randomized")

    def variance_kept(model: Any) -> str:
        return f"{model.transform(X).var(axis=0, dtype=float).sum() / X.var(axis=0, dtype=float).sum():.4f}"

    peers = fits({solver: PCA(dimensions, svd_solver=solver, random_state=0) for solver in solvers}, X)
    race(f"PCA, {label}", lambda: h.PCA(dimensions).fit(X), peers, variance_kept, "variance kept")


def ridge(rows: int, columns: int, n_betas: int) -> None:
    """Five folds on each side; then the peer's leave-one-out shortcut, which is another way to choose β."""
    random, betas = np.random.default_rng(SEED), np.logspace(-4, 4, n_betas)
    X = random.normal(size=(rows + 1000, columns))
    y = X @ random.normal(size=columns) + random.normal(size=len(X))
    for folds, name in ((5, "5 folds"), (None, "leave-one-out")):
        race(
            f"ridge, {rows:,} × {columns:,}, {n_betas} betas",
            lambda: h.RidgeMAPCV(list(betas), 5).fit(X[:rows], y[:rows]),
            fits({name: RidgeCV(1 / betas, cv=folds)}, X[:rows], y[:rows]),
            lambda model: f"{model.score(X[rows:], y[rows:]):.4f}",
            "R²",
        )


def compile_time() -> float:
    """What the first use of the loops in CMSC 678 A2 costs, once for each installation."""
    code = """if True:
        import helpers as h, numpy as np
        X, y = np.ones((4, 4), "f"), [0, 1, 0, 1]
        for step in h.MulticlassPerceptron(1), h.Perceptron(1): step.fit(X, y)
        h.Deskew().fit_transform(X)"""
    with TemporaryDirectory() as cache:
        settings = os.environ | {"NUMBA_CACHE_DIR": cache}
        cold, warm = (
            timed(lambda: subprocess.run([sys.executable, "-c", code], env=settings, check=True), 0.1)[0]
            for _ in range(2)
        )
    return cold - warm


def run() -> None:
    mnist = h.load_mnist()
    row(*COLUMNS, header=True)
    for contest in (perceptron, gda, qda, pca):
        contest("MNIST", (mnist.X_train, mnist.y_train, mnist.X_test, mnist.y_test))
    ridge(50, 10, 100)
    print(f"\nCompiling, not counted above: {seconds(compile_time())}")
