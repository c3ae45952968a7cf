import numpy as np
import pytest
from matplotlib import style
from matplotlib.figure import Figure
from pictures import DESKS, SCENES, as_image, blown_up, coloured, drawn, photo, placed, save_scene, typed
from PIL import Image, ImageOps
from scipy import ndimage

from helpers import digit_stages, load_digit
from helpers.datasets import digit_pictures
from helpers.datasets.files import DataError


def likeness(one, other):
    blurred = (ndimage.gaussian_filter(image.reshape(28, 28), 1.5).ravel() for image in (one, other))
    return np.corrcoef(*blurred)[0, 1]


def test_the_result_has_mnists_form(tmp_path):
    path = save_scene("black on white.png", drawn(5, random := np.random.default_rng(0), 4), random, tmp_path)
    stages, row = digit_stages(path), load_digit(str(path))
    assert list(stages) == ["picture", "ink", "cropped", "20-pixel box", "centred"]
    assert all(stage.ndim == 2 and 0 <= stage.min() < stage.max() <= 1 for stage in stages.values())
    assert row.shape == (1, 784) and row.dtype == np.float32 and row.max() == 1
    image = row.reshape(28, 28)
    assert np.ptp(np.argwhere(image), axis=0).max() + 1 == 20
    np.testing.assert_allclose(ndimage.center_of_mass(image), 14, atol=0.5)
    assert 70 < image.sum() < 140  # a hairline is thickened to the ink of a usual 5


@pytest.mark.slow
@pytest.mark.parametrize("scene", SCENES)
def test_a_spoiled_mnist_image_is_recovered(scene, mnist, tmp_path):
    random = np.random.default_rng(0)
    pixels = mnist.X_train[list(SCENES).index(scene)]
    least = 0.7 if scene.removesuffix(".jpg") in DESKS else 0.85  # a tilted sheet tilts its digit
    assert likeness(load_digit(save_scene(scene, blown_up(pixels), random, tmp_path)), pixels) > least


@pytest.mark.parametrize("digit", [0, 2, 8])
def test_a_bold_digit_may_fill_its_picture(digit, tmp_path):
    mask, random = typed(digit, "DejaVuSans-Bold.ttf"), np.random.default_rng(0)
    rows = [
        load_digit(save_scene(name, mask, random, tmp_path)) for name in ("tightly cropped.png", "icon.png")
    ]
    assert likeness(*rows) > 0.9


@pytest.mark.slow
def test_typed_and_drawn_digits_lie_nearest_to_their_own_kind(mnist, tmp_path):
    random, X = np.random.default_rng(0), mnist.X_train
    lengths, right = np.linalg.norm(X, axis=1), 0
    for digit in range(10):
        mask = typed(digit, "DejaVuSans.ttf") if digit % 2 else drawn(digit, random, 8)
        row = load_digit(save_scene("everything.jpg", mask, random, tmp_path))[0]
        right += mnist.y_train[np.argmax(X @ row / lengths)] == digit
    assert right >= 9


@pytest.mark.parametrize("inverted", [False, True])
def test_an_mnist_image_is_unchanged(inverted, mnist, tmp_path):
    for pixels in mnist.X_train[:50]:
        levels = (255 * pixels.reshape(28, 28)).round().astype(np.uint8)
        Image.fromarray(255 - levels if inverted else levels).save(tmp_path / "digit.png")
        np.testing.assert_allclose(load_digit(tmp_path / "digit.png")[0], pixels, atol=1e-6)


@pytest.mark.slow
@style.context("default")  # importing course_report.show.figures changes the style for all later tests
@pytest.mark.parametrize("colours", ["gray_r", "gray", "viridis"])
def test_a_figures_axes_are_not_ink(colours, mnist, tmp_path):
    for pixels in mnist.X_test[[2, 26]]:  # the second runs off its panel
        figure = Figure()
        figure.subplots().imshow(pixels.reshape(28, 28), cmap=colours)
        figure.savefig(tmp_path / "figure.png")
        assert likeness(load_digit(tmp_path / "figure.png"), pixels) > 0.85


def two_digits(left=0, right=600):
    page = Image.new("L", (600, 300))
    page.paste(typed(4, "DejaVuSans.ttf"))
    page.paste(typed(2, "DejaVuSans.ttf"), (250, 0))
    return page.crop((left, 0, right, 300))


def empty_box():
    return ImageOps.expand(ImageOps.expand(Image.new("L", (120, 140), 255), 3, 0), 50, 255)


def blank_photo(*spoils):
    return photo(Image.new("L", (9, 9)), np.random.default_rng(0), *spoils)


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (lambda: Image.new("RGB", (200, 100), "white"), "no digit was found"),
        (lambda: Image.new("L", (1, 1)), "no digit was found"),
        (lambda: Image.new("RGBA", (28, 28)), "no digit was found"),
        (lambda: blank_photo("shadow", "specks"), "no digit was found"),
        pytest.param(lambda: blank_photo("ruled"), "no digit was found", marks=pytest.mark.slow),
        pytest.param(lambda: blank_photo("table"), "no digit was found", marks=pytest.mark.slow),
        pytest.param(lambda: blank_photo("band of shadow"), "no digit was found", marks=pytest.mark.slow),
        (empty_box, "no digit was found"),
        (two_digits, "several digits"),
        (lambda: two_digits(right=465), "several digits"),
        (lambda: two_digits(left=70), "several digits"),
    ],
)
def test_a_picture_without_one_digit_is_refused(picture, cause, tmp_path):
    picture().save(tmp_path / "p.png", compress_level=1)
    with pytest.raises(DataError, match=rf"p\.png: .*{cause}"):
        load_digit(tmp_path / "p.png")


def test_a_faulty_file_is_refused(tmp_path, monkeypatch):
    path, random = tmp_path / "p.png", np.random.default_rng(0)
    as_image(coloured(placed(drawn(3, random, 20), random, (200, 200)))).save(path)
    whole = path.read_bytes()
    for content, cause in ((whole[:200], "is cut off"), (b"\0\0\0\x18ftypheic", "export it as PNG")):
        path.write_bytes(content)
        with pytest.raises(DataError, match=rf"p\.png: .*{cause}"):
            load_digit(path)
    path.write_bytes(whole)
    monkeypatch.setattr(digit_pictures, "MAX_PIXELS", 200 * 199)
    with pytest.raises(DataError, match="more than the limit"):
        load_digit(path)
