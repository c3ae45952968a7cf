import bz2
import gzip
import hashlib
import io
import json
import re
import shutil
import struct
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io as matlab
from support import ROOT

from helpers import LogisticRegression, Perceptron, load_mnist, load_newsgroups, split_rows
from helpers.datasets import mnist as mnist_module
from helpers.datasets import newsgroups
from helpers.datasets.archives import read_npz
from helpers.datasets.files import DataError


def idx(array):
    return (
        struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.astype(np.uint8).tobytes()
    )


def text(rows, separator=" "):
    return "".join(separator.join(map(str, np.atleast_1d(row))) + "\n" for row in rows).encode()


def jsonl(X, y, split="train"):
    rows = (
        {"image": (x / 255).tolist(), "label": int(label), "split": split}
        for x, label in zip(X, y, strict=True)
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def npz(**arrays):
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def saved(save, content):
    save(buffer := io.BytesIO(), content)
    return buffer.getvalue()


def refusal(load, path, folder):
    """The message without the temporary folder, whose name is the test's and could match by itself."""
    with pytest.raises(DataError) as caught:
        load(path)
    return str(caught.value).replace(str(folder), "")


def first(X, y):
    return np.column_stack([y, X])


def pair(X, y, images, labels):
    return {images: idx(X.reshape(-1, 28, 28)), labels: idx(y)}


def csv(table, **options):
    return table.to_csv(**options).encode()


def named(X, names):
    return pd.DataFrame(X, columns=[names.format(row=i // 28, column=i % 28, i=i) for i in range(784)])


def with_ids(table, ids):
    return pd.DataFrame(table).set_axis(pd.Index(ids, name="id"))


def pair_with_ids(X, y, ids):
    labels = with_ids({"label": y}, ids)
    return {"images.csv": csv(with_ids(X, ids)), "labels.csv": csv(labels[::-1])}


FORMS = {
    "jsonl": lambda X, y: {"d.jsonl": jsonl(X, y)},
    "jsonl.gz": lambda X, y: {"mnist_rowmajor.jsonl.gz": gzip.compress(jsonl(X, y))},
    "unzipped but still named gz": lambda X, y: {"d.jsonl.gz": jsonl(X, y)},
    "text pair": lambda X, y: {"mnist_data.txt": text(X), "mnist_labels.txt": text(y)},
    "idx": lambda X, y: pair(X, y, "train-images-idx3-ubyte", "train-labels-idx1-ubyte"),
    "dotted idx": lambda X, y: pair(X, y, "train-images.idx3-ubyte", "Train-Labels.idx1-ubyte"),
    "idx in folders": lambda X, y: pair(
        X,
        y,
        "train-images-idx3-ubyte/train-images.idx3-ubyte",
        "train-labels-idx1-ubyte/train-labels.idx1-ubyte",
    ),
    "label first": lambda X, y: {"d.csv": text(first(X, y), ",")},
    "label last": lambda X, y: {"d.txt": text(np.column_stack([X, y]))},
    "pandas": lambda X, y: {"d.csv": pd.DataFrame(X).assign(Label=y).to_csv().encode()},
    "sorted columns": lambda X, y: {
        "d.csv": pd.DataFrame(X)
        .add_prefix("p")
        .assign(label=y)
        .sort_index(axis=1)
        .to_csv(index=False)
        .encode()
    },
    "numbered header": lambda X, y: {"d.csv": pd.DataFrame(first(X, y)).to_csv(index=False).encode()},
    "spreadsheet": lambda X, y: {
        "D.CSV": b"\xef\xbb\xbfDigits, 2024;;\r\n;;\r\n"
        + text(first(X / 255, y), ";").replace(b".", b",").replace(b"\n", b";\r\n\r\n")
    },
    "x before y": lambda X, y: {"d.csv": csv(named(X, "x{column}_y{row}").assign(label=y), index=False)},
    "x before y, sorted": lambda X, y: {
        "d.csv": csv(named(X, "x{column}_y{row}").assign(label=y).sort_index(axis=1), index=False)
    },
    "rows and columns, sorted": lambda X, y: {
        "d.csv": csv(named(X, "{row}x{column}").assign(label=y).sort_index(axis=1), index=False)
    },
    "a label by another name": lambda X, y: {
        "d.csv": csv(named(X, "p{i}").assign(p4number=y).sort_index(axis=1), index=False)
    },
    "pandas pair": lambda X, y: {"X_train.csv": csv(pd.DataFrame(X)), "y_train.csv": csv(pd.Series(y))},
    "pandas pair, no index": lambda X, y: {
        "images.csv": csv(pd.DataFrame(X), index=False),
        "labels.csv": csv(pd.Series(y), index=False),
    },
    "long ids in another order": lambda X, y: pair_with_ids(X, y, 10**17 + np.arange(len(y))),
    "text ids in another order": lambda X, y: pair_with_ids(X, y, [f"{i}.png" for i in range(len(y))]),
    "unrelated files around": lambda X, y: {
        "train.csv": text(first(X, y), ","),
        "old/train_labels.csv": text(9 - y),
        "notes.txt": b"From the course page",
        "README.txt": b"A long paragraph. " * 100,
        "train.csv.zip": zipped("train.csv", b""),
    },
    "labels as text": lambda X, y: {"openml.npz": npz(x_train=X, y_train=y.astype(str))},
    "keras": lambda X, y: {"mnist.npz": npz(x_train=X.reshape(-1, 28, 28), y_train=y)},
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / next(iter(files))


@pytest.fixture(scope="module")
def digits(mnist):
    return (255 * mnist.X_train[:300]).round().astype(np.uint8), mnist.y_train[:300]


def test_built_in_mnist_has_the_published_counts(mnist):
    assert mnist.is_mnist and mnist.X_train.shape == (60_000, 784) and mnist.X_train.max() == 1
    assert np.bincount(mnist.y_test).tolist() == [980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009]


@pytest.mark.parametrize("name", ["mnist", "newsgroups"])
def test_the_built_in_files_have_their_listed_checksums(name):
    for digest, file in map(str.split, (ROOT / "data" / name / "MD5SUMS").read_text().splitlines()):
        content = gzip.decompress((ROOT / "data" / name / f"{file}.gz").read_bytes())
        assert hashlib.md5(content).hexdigest() == digest


@pytest.mark.slow
def test_built_in_mnist_is_verified(tmp_path, monkeypatch):
    copy = shutil.copytree(ROOT / "data" / "mnist", tmp_path / "mnist")
    assert load_mnist(copy).is_mnist
    images = bytearray(gzip.decompress((copy / "t10k-images-idx3-ubyte.gz").read_bytes()))
    images[5000] ^= 1
    (copy / "t10k-images-idx3-ubyte.gz").write_bytes(images)
    assert not load_mnist(copy).is_mnist
    monkeypatch.setattr(mnist_module, "BUILT_IN", copy)
    assert "checksums are wrong" in refusal(load_mnist, None, tmp_path)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=4)
@given(rows=st.lists(st.integers(0, 299), min_size=1, max_size=4))
def test_every_form_gives_the_same_arrays(form, rows, digits, mnist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("form")
    file = write(folder, FORMS[form](digits[0][rows], digits[1][rows]))
    for data in (load_mnist(file), load_mnist(folder)):
        np.testing.assert_array_equal(data.X_train, mnist.X_train[rows], strict=True)
        np.testing.assert_array_equal(data.y_train, mnist.y_train[rows], strict=True)
        assert data.X_test.shape == (0, 784) and not data.is_mnist


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=12)
@given(where=st.floats(0, 1, exclude_max=True), byte=st.none() | st.integers(0, 255))
def test_a_cut_or_mutated_file_is_refused_or_still_valid(form, where, byte, digits, tmp_path_factory):
    files = FORMS[form](digits[0][:2], digits[1][:2])
    name, content = next(iter(files.items()))
    at = int(where**2 * len(content))  # headers are at the start
    files[name] = content[:at] if byte is None else content[:at] + bytes([byte]) + content[at + 1 :]
    folder = tmp_path_factory.mktemp("case")
    try:
        data = load_mnist(write(folder, files))
    except DataError as error:
        names = "|".join(re.escape(str(folder / name)) for name in files)
        assert re.fullmatch(rf"({names})(, [^:\n]+)?: \S+ [^\n]+\.", str(error))
    else:
        assert 0 <= data.X_train.min() <= data.X_train.max() <= 1 and set(data.y_train) <= set(range(10))
        assert len(data.X_train) == len(data.y_train) and (byte is None or len(data.y_train) == 2)


def test_splits_are_kept(digits, tmp_path_factory):
    X, y = digits[0][:5], digits[1][:5]
    for files in (
        {"d.jsonl": jsonl(X[3:], y[3:], "Test") + jsonl(X[:3], y[:3])},
        {"mnist_train.csv": text(first(X, y)[:3], ","), "mnist_test.csv": text(first(X, y)[3:], ",")},
        {"MnistTrain.csv": text(first(X, y)[:3], ","), "MnistTest.csv": text(first(X, y)[3:], ",")},
        {"train/data.csv": text(first(X, y)[:3], ","), "test/data.csv": text(first(X, y)[3:], ",")},
        {"my_test/train.csv": text(first(X, y)[:3], ","), "my_test/test.csv": text(first(X, y)[3:], ",")},
        {"latest.csv": text(first(X, y)[:3], ","), "test.csv": text(first(X, y)[3:], ",")},
        {"m.npz": npz(x_train=X[:3], y_train=y[:3], x_test=X[3:], y_test=y[3:])},
    ):
        write(folder := tmp_path_factory.mktemp("split"), files)
        data = load_mnist(folder).with_test_set(0)
        assert (data.y_train.tolist(), data.y_test.tolist(), data.held_out) == ([5, 0, 4], [1, 9], False)


def with_cell(rows, value):
    cells = rows.astype(object)
    cells[2, 10] = value
    return text(cells, ",")


def boastful_npz():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "|u1", "fortran_order": False, "shape": (10**12, 784)}
    )
    return zipped("x_train.npy", header.getvalue())


FAULTS = {
    r"d.gz: the file is cut off": lambda X, y: {"d.gz": gzip.compress(jsonl(X, y))[:-200]},
    r"d.csv: this is a saved web page": lambda X, y: {"d.csv": b"\n<!DOCTYPE html><title>404</title>"},
    r"d.csv, line 6: the row has 3 values": lambda X, y: {"d.csv": text(first(X, y), ",") + b"1,2,3\n"},
    r"labels.txt: there are 5 images but 4 labels": lambda X, y: {
        "data.txt": text(X),
        "labels.txt": text(y[:4]),
    },
    r"line 3, pixel 10: nan is not": lambda X, y: {"d.csv": with_cell(first(X, y), "NaN")},
    r"line 3, pixel 10: 256 is not a whole number": lambda X, y: {"d.csv": with_cell(first(X, y), 256)},
    r"line 3, pixel 10: 7 is not a number from 0 to 1": lambda X, y: {
        "d.csv": with_cell(first(X / 255, y), 7)
    },
    r"line 3, column 11: 'x' is not a number": lambda X, y: {"d.csv": with_cell(first(X, y), "x")},
    r"line 1: the label 15.* is not a digit": lambda X, y: {"d.jsonl": jsonl(X, y + 10)},
    r"line 1, column 1: '#REF!' is not": lambda X, y: {"d.csv": b"#REF!" + text(first(X, y), ",")[1:]},
    r"line 1: the split is 'dev'": lambda X, y: {"d.jsonl": jsonl(X, y, "dev")},
    r"mnist.pkl.gz: this is a pickle": lambda X, y: {"mnist.pkl.gz": gzip.compress(b"\x80\x02]q\x00.")},
    r"passes the limit": lambda X, y: {
        "images": struct.pack(">4I", 0x803, 2**31, 28, 28),
        "labels": idx(y),
    },
    r"m.npz: this is not an .npz archive that can be read": lambda X, y: {"m.npz": boastful_npz()},
    r"line 1, column 1: 'NA' is not": lambda X, y: {"d.csv": text([["NA"] * 785, *first(X, y)], ",")},
    r"line 2, column 2: '\?\?' is not": lambda X, y: {
        "d.csv": text([range(785), [5] + ["??"] * 784, *first(X, y)], ",")
    },
    r"y.txt: there are 5 images but 4 labels": lambda X, y: {"X.txt": text(X), "y.txt": text(["NA", *y[1:]])},
    r"a .mat file is not read": lambda X, y: {"d.mat": saved(matlab.savemat, {"data": X})},
    r"a .npy file is not read": lambda X, y: {"d.npy": saved(np.save, X)},
    r"a .parquet file is not read": lambda X, y: {"d.parquet": b"PAR1\x15\x04\x15\x00"},
    r"a .arff file is not read": lambda X, y: {
        "d.arff": b"% MNIST\n\n@RELATION mnist\n@attribute pixel1 real\n"
    },
    r"no NumPy arrays; unzip it": lambda X, y: {"d.csv.zip": zipped("d.csv", text(first(X, y)))},
    r"a .bz2 file is not read": lambda X, y: {"d.csv.bz2": bz2.compress(text(first(X, y)))},
    r"not UTF-8 text": lambda X, y: {"d.txt": text(first(X, y)).decode().encode("utf-16")},
    r"test.csv: it holds 784 values an image and no labels": lambda X, y: {"test.csv": text(X, ",")},
    r"images.csv, line 6: the id '4' is not in labels.csv": lambda X, y: (
        pair_with_ids(X, y, range(5)) | {"labels.csv": csv(with_ids({"label": y}, [0, 1, 2, 3, 7]))}
    ),
    r"images.csv: the id '3' comes twice": lambda X, y: pair_with_ids(X, y, [0, 1, 2, 3, 3]),
    r"y.csv: its rows are numbered in another order": lambda X, y: {
        "X.csv": csv(pd.DataFrame(X)),
        "y.csv": csv(pd.Series(y).sort_values()),
    },
    r"several columns could be the label": lambda X, y: {
        "d.csv": csv(pd.DataFrame(X[:, 1:]).assign(y=y, digit=y))
    },
    r"first column or the last": lambda X, y: {"d.csv": text(np.zeros((2, 785), int), ",")},
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_name_the_file_the_place_and_the_cause(message, digits, tmp_path):
    file = write(tmp_path, FAULTS[message](digits[0][:5], digits[1][:5]))
    assert re.search(message, refusal(load_mnist, file, tmp_path))


def test_a_test_set_is_never_dropped_in_silence(digits, tmp_path_factory):
    X, y = digits[0][:5], digits[1][:5]
    train = {"train.csv": text(first(X, y), ",")}

    def folder(files):
        return write(tmp_path_factory.mktemp("case"), train | files).parent

    for name in ("test_with_labels.csv", "test_labels.csv", "test/test.csv"):
        assert load_mnist(folder({name: text(first(X, y)[3:], ",")})).y_test.tolist() == [1, 9]
    submission = b"ImageId,Label\n" + text([[i + 1, 0] for i in range(5)], ",")
    kaggle = load_mnist(folder({"test.csv": text(X, ","), "sample_submission.csv": submission}))
    assert (len(kaggle.y_train), len(kaggle.y_test)) == (5, 0)
    assert kaggle.note == "test.csv has no labels, and is left out."
    for files, cause in (
        ({"test.parquet": b"PAR1\0"}, "a .parquet file is not read"),
        ({"test.csv": b"1,2,3\n"}, "not 3 values"),
        ({"test.csv": b""}, "is empty"),
    ):
        assert cause in refusal(load_mnist, where := folder(files), where)


@pytest.mark.parametrize("rows", [4, 30])
def test_a_pair_with_row_numbers_and_no_header(rows, digits, mnist, tmp_path):
    X, y = digits[0][:rows], digits[1][:rows]
    files = {"X.csv": csv(pd.DataFrame(X), header=False), "y.csv": csv(pd.Series(y), header=False)}
    data = load_mnist(write(tmp_path, files))
    assert np.array_equal(data.X_train, mnist.X_train[:rows]) and np.array_equal(data.y_train, y)


@pytest.mark.parametrize("quarters", range(4))
def test_images_stay_as_they_are_stored(quarters, digits, tmp_path):
    X, y = digits[0].reshape(-1, 28, 28), digits[1]
    turned = np.rot90(X, quarters, axes=(1, 2))
    file = write(tmp_path, {"emnist-digits.npz": npz(x_train=X.mT, y_train=y, x_test=turned, y_test=y)})
    data = load_mnist(file)
    assert np.array_equal((255 * data.X_train).round(), X.mT.reshape(-1, 784))
    assert np.array_equal((255 * data.X_test).round(), turned.reshape(-1, 784)) and not data.note


@pytest.mark.slow
def test_transposed_mnist_is_mnist_only_when_the_loader_is_told(mnist, tmp_path):
    stored = load_mnist(transposed=True)
    assert not stored.is_mnist and np.array_equal(stored.X_test[0], mnist.X_test[0].reshape(28, 28).T.ravel())
    X, X_test = ((255 * images).round().astype(np.uint8) for images in (stored.X_train, stored.X_test))
    np.savez(tmp_path / "d.npz", x_train=X, y_train=stored.y_train, x_test=X_test, y_test=stored.y_test)
    data = load_mnist(tmp_path, transposed=True)
    assert data.is_mnist and data.checksum() == mnist.checksum() and "transposed" in data.note
    with pytest.raises(ValueError, match="True or False"):
        load_mnist(transposed="no")


def test_a_label_that_had_to_be_inferred_is_noted(digits, tmp_path):
    X, y = digits
    inky = X.copy()
    inky[:, -1] = 200
    for images, labels in ((X[y == 0], y[y == 0]), (inky, y)):
        data = load_mnist(write(tmp_path, {"d.csv": text(first(images, labels), ",")}))
        assert np.array_equal((255 * data.X_train).round(), images) and "first column is taken" in data.note


def test_a_labelled_file_is_read_alone(digits, tmp_path):
    file = write(tmp_path, FORMS["unrelated files around"](digits[0][:5], digits[1][:5]))
    touched, watching = set(), True

    def record(event, arguments):
        if watching and event in ("open", "os.listdir", "os.scandir"):
            touched.add(str(arguments[0]))

    sys.addaudithook(record)
    load_mnist(file)
    watching = False
    assert {path for path in touched if path.startswith(str(tmp_path))} == {str(file)}


def test_a_file_past_the_limit_is_refused(tmp_path, monkeypatch):
    write(tmp_path, {"pa3train.txt": b"1 2 3\n1 2 3"})
    monkeypatch.setattr(newsgroups, "MAX_COUNTS", 4)
    assert re.search("pa3train.txt: .* limit", refusal(load_newsgroups, tmp_path, tmp_path))


@pytest.mark.parametrize("name", ["model.pkl", "model.pickle.gz", "model"])
def test_an_archive_opens_under_any_name(name, tmp_path):
    assert read_npz(write(tmp_path, {name: npz(a=[1, 2])}))["a"].tolist() == [1, 2]


def test_a_split_goes_by_position_whatever_holds_the_labels():
    labels = np.repeat(["a", "b", "c"], 12)
    shuffled = pd.Series(labels).sample(frac=1, random_state=0)
    for given_as in (shuffled, shuffled.tolist(), shuffled.astype("category"), shuffled.to_frame()):
        _, held = split_rows(given_as, 1 / 4, 0)
        assert shuffled.iloc[held].value_counts().tolist() == [3, 3, 3]
    with pytest.raises(ValueError, match="one label for each row"):
        split_rows(np.eye(4), 1 / 4, 0)


@given(st.lists(st.integers(0, 9), min_size=30, max_size=200), st.integers(0, 9))
def test_a_split_is_a_stratified_partition(labels, seed):
    labels = np.array(labels)
    kept, held = split_rows(labels, 1 / 3, seed)
    assert sorted([*kept, *held]) == list(range(len(labels))) and set(labels[kept]) == set(labels)
    assert np.abs(np.bincount(labels[held], minlength=10) - np.bincount(labels, minlength=10) / 3).max() <= 1


def test_built_in_newsgroups_have_the_courses_shape():
    data = load_newsgroups()
    assert (data.X_train.shape, data.X_test.shape, len(set(data.vocabulary))) == (
        (3000, 819),
        (1000, 819),
        819,
    )
    assert set(data.y_train) == set(data.y_test) == {1, 2, 3, 4, 5, 6}


def test_newsgroups_of_any_vocabulary_and_classes(tmp_path):
    files = {
        "PA3Train.txt": b"0 1 2 3\r\n4 0 0 6 \r\n",
        "pa3test.txt": b"1,1,1,6",
        "pa3dictionary.txt": b"nan \nnull\n1",
    }
    data = load_newsgroups(write(tmp_path, files).parent)
    assert (data.X_train.tolist(), data.y_train.tolist()) == ([[0, 1, 2], [4, 0, 0]], [3, 6])
    assert data.vocabulary.tolist() == ["nan", "null", "1"]
    for change, message in (
        ({"pa3dictionary.txt": b"one\ntwo\n"}, "has 2 words, but the posts count 3"),
        ({"pa3test.txt": b"1 -1 1 6"}, "line 1, column 2: -1 is not a word count"),
        ({"pa3test.txt": b"1 1 1 7"}, "7 is not a label"),
    ):
        assert message in refusal(load_newsgroups, write(tmp_path, files | change).parent, tmp_path)


def test_the_courses_files_give_both_hints(course_data):
    data = load_newsgroups(course_data / "newsgroups-two-class")
    X, y = data.X_train, data.y_train == 1
    assert (Perceptron(1, fit_intercept=False, shuffle=False).fit(X, y).predict(X) != y).sum() == 45
    assert (LogisticRegression(0.001, 2, fit_intercept=False).fit(X, y).predict(X) != y).sum() == 542


def test_the_courses_windows_dictionary(course_data, tmp_path):
    for file in [
        *(course_data / "newsgroups-six-class-test").iterdir(),
        course_data / "newsgroups-two-class/pa3train.txt",
    ]:
        shutil.copyfile(file, tmp_path / file.name)
    data = load_newsgroups(tmp_path)
    assert (
        data.vocabulary.tolist() == load_newsgroups(course_data / "newsgroups-two-class").vocabulary.tolist()
    )
    assert len(data.y_test) == 1000


def test_the_courses_digit_samples(course_data, mnist):
    np.testing.assert_array_equal(
        load_mnist(course_data / "mnist-samples/mnist_train_100.csv").X_train, mnist.X_train[:100]
    )
    zeros = course_data / "mnist-samples/label_last_100.txt"
    np.testing.assert_array_equal((255 * load_mnist(zeros).X_train).round(), np.loadtxt(zeros)[:, :-1])
