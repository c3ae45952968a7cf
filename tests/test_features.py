import numpy as np
import pytest
from scipy import ndimage
from sklearn import decomposition
from sklearn.metrics.pairwise import rbf_kernel

from helpers import PCA, Binarize, Deskew, FourierFeatures, GradientHistograms


def test_binarize_is_strict():
    assert Binarize(0.5).fit_transform([[0.4, 0.5, 0.6]]).tolist() == [[0, 0, 1]]


def test_deskew_matches_scipys_affine_transform(mnist):
    for row in mnist.X_train[:20].astype(float):
        image, coordinates = row.reshape(28, 28), np.indices((28, 28)).reshape(2, -1)
        (mean_r, mean_c), moments = ndimage.center_of_mass(image), np.cov(coordinates, aweights=row)
        slant = moments[0, 1] / moments[0, 0]
        offset = [0, mean_c - 13.5 - slant * mean_r]
        expected = ndimage.affine_transform(
            image, [[1, 0], [slant, 1]], offset, order=1, mode="grid-constant"
        )
        np.testing.assert_allclose(Deskew().fit_transform([row])[0], expected.ravel(), atol=1e-9)


def test_histograms_match_a_direct_sum_over_sobel_gradients(mnist):
    image = mnist.X_train[0].reshape(28, 28).astype(float)
    down, right = (ndimage.sobel(image, axis, mode="constant") for axis in (0, 1))
    turn = np.angle((right + 1j * down)[..., None] / np.exp(2j * np.pi * np.arange(12) / 12))
    votes = np.hypot(down, right)[..., None] * np.maximum(0, 1 - np.abs(turn) / (np.pi / 6))
    window = np.exp(-((np.arange(28) - (1.5 + 4 * np.arange(7))[:, None]) ** 2) / 8)
    expected = np.sqrt(np.einsum("ar,bc,rcd->abd", window, window, votes))
    np.testing.assert_allclose(
        GradientHistograms().fit_transform([image.ravel()])[0], expected.ravel(), atol=1e-6
    )


@pytest.mark.parametrize("transformer", [Deskew(), GradientHistograms()])
def test_image_features_take_blank_and_one_pixel_images_but_only_squares(transformer):
    assert np.isfinite(transformer.fit_transform([np.zeros(25), np.eye(25)[7]])).all()
    with pytest.raises(ValueError, match="square"):
        transformer.fit_transform(np.ones((2, 10)))


def test_pca_matches_scikit_learn(mnist):
    X = mnist.X_train[:3000].astype(float)
    theirs = decomposition.PCA(8, svd_solver="full").fit_transform(X)
    np.testing.assert_allclose(PCA(8).fit_transform(X), theirs, atol=1e-7)


def test_fourier_features_approximate_the_gaussian_kernel():
    X = np.random.default_rng(0).normal(size=(30, 4))
    Z = FourierFeatures(50_000).fit_transform(X)
    np.testing.assert_allclose(
        2 * Z @ Z.T / 50_000, rbf_kernel(X, gamma=0.5 / X.var(axis=0).sum()), atol=0.02
    )
