"""Saving and loading, and the files that earlier releases wrote."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.datasets import make_blobs
from sklearn.pipeline import Pipeline, make_pipeline
from support import FIXTURES

import helpers as h
from helpers.datasets.saved_models import FORMAT_VERSION

PREDICTORS = [
    h.MostFrequent(),
    h.Perceptron(),
    h.MulticlassPerceptron(),
    h.MulticlassPerceptron(average=True, patience=2),
    h.OneVsAll(h.Perceptron(), dont_know=-9),
    h.LogisticRegression(),
    h.SoftmaxRegression(),
    h.GDA(),
    h.QDA(),
    h.MLP(4),
    h.MLPCV((2, 4), folds=2),
    h.RidgeMAP(),
    h.RidgeMAPCV(),
]
X, y = make_blobs(90, centers=[[1, 8], [8, 1]], random_state=0)
FOLDERS = [FIXTURES / f"models-v{version}" for version in range(1, FORMAT_VERSION + 1)]
FILES = pytest.mark.parametrize(
    "path",
    [path for folder in FOLDERS for path in sorted(folder.glob("*.npz"))],
    ids=lambda path: f"{path.parent.name}/{path.stem}",
)


def attributes(model):
    """The names of the public attributes, of the model and of all estimators inside it."""
    if isinstance(model, Pipeline):
        return [attributes(step) for _, step in model.steps]
    if isinstance(model, BaseEstimator):
        return {name: attributes(value) for name, value in vars(model).items() if not name.startswith("_")}
    return attributes(model[0]) if isinstance(model, list) and model else None


def write_description(path, description):
    np.savez(path, description=np.frombuffer(json.dumps(description).encode(), np.uint8))


@pytest.mark.parametrize("model", PREDICTORS, ids=repr)
def test_lists_frames_integers_and_saving_change_no_prediction(model, tmp_path):
    pixels = (10 * X).clip(0).astype(np.uint8)
    labels = pd.Series(np.array(["no", "yes"])[y] if is_classifier(model) else y)
    expected = clone(model).fit(pixels.astype(float), labels.to_numpy()).predict(pixels)
    for rows, targets in (
        (pixels.tolist(), list(labels)),
        (pd.DataFrame(pixels, columns=["a", "b"]), labels),
    ):
        h.save_model(clone(model).fit(rows, targets), tmp_path / "model")
        loaded = h.load_model(tmp_path / "model")
        assert loaded.predict(rows).tolist() == pytest.approx(expected.tolist())
        assert repr(loaded) == repr(model)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_versions_files_still_predict_what_they_did(folder, mnist):
    expected = json.loads((folder / "predictions.json").read_text())
    assert len(expected) == len(list(folder.glob("*.npz"))) >= 11
    for name, predictions in expected.items():
        model = h.load_model(folder / f"{name}.npz")
        assert model.predict(mnist.X_train[1000:1040]).tolist() == pytest.approx(predictions, abs=1e-3)


@FILES
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_an_old_file_has_all_that_a_new_fit_has(path, mnist, tmp_path):
    """This fails when an estimator gains or loses an attribute without a new version and a migration."""
    model, images = h.load_model(path), mnist.X_train[: 12 if "wide" in path.stem else 60]
    refitted = clone(model).fit(images, mnist.y_train[: len(images)] % 2)
    assert attributes(model) == attributes(refitted)
    assert repr(model) == repr(refitted)
    h.save_model(model, tmp_path / "again.npz")
    np.testing.assert_array_equal(h.load_model(tmp_path / "again.npz").predict(images), model.predict(images))


def test_a_version_1_network_gives_the_probabilities_of_its_formula():
    path = FOLDERS[0] / "mlp.npz"
    with np.load(path) as saved:
        mean, scale, [V], [W] = (saved[f"array{i}"] for i in range(4, 8))
    rows = mean + scale * np.random.default_rng(0).normal(size=(50, 4))
    z = (rows - mean) / scale @ V[:, :-1].T + V[:, -1]
    odds = np.exp((z + np.sqrt(z * z + 1)) @ W[:, :-1].T + W[:, -1])
    found = h.load_model(path)[-1].predict_proba(rows)
    np.testing.assert_allclose(found, odds / odds.sum(axis=1, keepdims=True), rtol=1e-10)


def test_an_untrained_version_1_model_stays_untrained(tmp_path):
    state = {"hidden": 3, "steps": None, "restarts": 2, "random_state": 0}
    write_description(
        tmp_path / "m.npz", {"format_version": 1, "model": {"estimator": "MLP", "state": state}}
    )
    assert vars(h.load_model(tmp_path / "m.npz")) == vars(h.MLP(3, restarts=2, l2=0, tol=3e-4))


def test_set_output_is_saved(tmp_path):
    model = make_pipeline(h.PCA(2), h.GDA()).set_output(transform="pandas").fit(X, y)
    h.save_model(model, tmp_path / "m.npz")
    pd.testing.assert_frame_equal(h.load_model(tmp_path / "m.npz")[0].transform(X), model[0].transform(X))


@pytest.mark.parametrize("name", ["model.pkl", "model.pickle", "model.npz.gz", "model.csv", "a/b/model"])
def test_any_name_in_the_home_folder_loads_again(name, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    h.save_model(h.GDA(eps=3), f"~/{name}")
    assert (tmp_path / "home" / name).is_file()
    assert h.load_model(f"~/{name}").eps == 3


@pytest.mark.parametrize(
    ("description", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1, "model": {}}, "newer release"),
        ({"format_version": 1, "model": {"estimator": "load_mnist", "state": {}}}, "other than an estimator"),
        ({"format_version": 2, "model": {"estimator": "os.system", "state": {}}}, "other than an estimator"),
        ({"format_version": 1, "model": {"estimator": "MLP", "state": {"n_features_in_": 1}}}, "weights_"),
    ],
)
def test_loading_refuses_what_it_does_not_know(description, message, tmp_path):
    write_description(tmp_path / "m.npz", description)
    with pytest.raises(ValueError, match=message):
        h.load_model(tmp_path / "m.npz")


def test_files_that_could_run_code_are_refused(tmp_path):
    (tmp_path / "plain").write_bytes(pickle.dumps(h.GDA()))
    np.savez(tmp_path / "inside.npz", description=np.array([h.GDA()], object))
    for name in ("plain", "inside.npz"):
        with pytest.raises(ValueError, match="is a pickle"):
            h.load_model(tmp_path / name)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(path, **_):
        path.write_bytes(b"half")
        raise OSError("No space left on device")

    h.save_model(h.GDA(eps=1), tmp_path / "m.npz")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        h.save_model(h.GDA(eps=2), tmp_path / "m.npz")
    assert h.load_model(tmp_path / "m.npz").eps == 1
    assert [path.name for path in tmp_path.iterdir()] == ["m.npz"]


def test_a_wide_gda_saves_none_of_its_training_rows(mnist, tmp_path):
    rows, labels = mnist.X_train[:60], mnist.y_train[:60] % 2
    model = h.GDA().fit(rows, labels)
    h.save_model(model, tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz") as saved:
        kept = np.vstack([array for array in saved.values() if array.shape[1:] == (784,)])
    for private in (rows, rows - model.means_[labels]):
        assert np.abs(np.corrcoef(kept, private)[: len(kept), len(kept) :]).max() < 0.9
    np.testing.assert_allclose(h.load_model(tmp_path / "m.npz").sample(1, 2, 0), model.sample(1, 2, 0))


def test_a_wide_gda_of_version_2_keeps_its_covariance():
    path = FOLDERS[1] / "gda-wide.npz"
    with np.load(path) as saved:
        residuals = saved["array4"]
    model = h.load_model(path)[-1]
    np.testing.assert_allclose(model.covariance_, residuals.T @ residuals / len(residuals), atol=1e-12)
