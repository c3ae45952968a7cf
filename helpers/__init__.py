"""The algorithms, data and display tools behind the notebooks. Each name is imported on first use."""

from importlib import import_module
from typing import Any

_MODULES = {
    "models.baseline": ["MostFrequent"],
    "models.perceptron": ["Perceptron"],
    "models.trace": ["trace_perceptron"],
    "models.margin": ["best_margin"],
    "models.multiclass_perceptron": ["MulticlassPerceptron"],
    "models.one_vs_all": ["OneVsAll"],
    "models.logistic": ["LogisticRegression"],
    "models.softmax": ["SoftmaxRegression"],
    "models.gda": ["GDA"],
    "models.qda": ["QDA"],
    "models.mlp": ["MLP", "MLPCV"],
    "models.ridge": ["RidgeMAP", "RidgeMAPCV"],
    "models.image_features": ["Binarize", "Deskew", "GradientHistograms"],
    "models.pca": ["PCA"],
    "models.fourier": ["FourierFeatures"],
    "datasets.mnist": ["load_mnist"],
    "datasets.newsgroups": ["load_newsgroups"],
    "datasets.dataset": ["split_rows"],
    "datasets.saved_models": ["save_model", "load_model"],
}
MODULE_OF = {name: f"{__name__}.{module}" for module, names in _MODULES.items() for name in names}
__all__ = sorted(MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
