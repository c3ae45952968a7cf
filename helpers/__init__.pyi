from . import show
from .datasets.dataset import split_rows
from .datasets.digit_pictures import digit_stages, load_digit
from .datasets.mnist import load_mnist
from .datasets.newsgroups import load_newsgroups
from .datasets.saved_models import load_model, save_model
from .features.binarize import Binarize
from .features.check_pixels import CheckPixels
from .features.deskew import Deskew
from .features.fourier import FourierFeatures
from .features.histograms import GradientHistograms
from .features.pca import PCA
from .models.baseline import MostFrequent
from .models.descent import gradient_descent
from .models.gda import GDA
from .models.logistic import LogisticRegression, logistic_loss
from .models.margin import best_margin, separability
from .models.mlp import MLP, MLPCV, mlp_loss
from .models.multiclass_perceptron import MulticlassPerceptron
from .models.one_vs_all import OneVsAll
from .models.perceptron import Perceptron
from .models.qda import QDA
from .models.ridge import RidgeMAP, RidgeMAPCV
from .models.softmax import SoftmaxRegression, softmax_loss
from .models.trace import trace_perceptron
from .paths import output_path

__all__ = [
    "GDA",
    "MLP",
    "MLPCV",
    "PCA",
    "QDA",
    "Binarize",
    "CheckPixels",
    "Deskew",
    "FourierFeatures",
    "GradientHistograms",
    "LogisticRegression",
    "MostFrequent",
    "MulticlassPerceptron",
    "OneVsAll",
    "Perceptron",
    "RidgeMAP",
    "RidgeMAPCV",
    "SoftmaxRegression",
    "best_margin",
    "digit_stages",
    "gradient_descent",
    "load_digit",
    "load_mnist",
    "load_model",
    "load_newsgroups",
    "logistic_loss",
    "mlp_loss",
    "output_path",
    "save_model",
    "separability",
    "show",
    "softmax_loss",
    "split_rows",
    "trace_perceptron",
]
