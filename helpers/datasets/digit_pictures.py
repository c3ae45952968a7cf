"""A photo or drawing of one digit, in the form that MNIST's makers gave theirs.

The ink is made bright on black, cropped, scaled to fit a box of 20 x 20 pixels, and placed in a field of
28 x 28 with its centre of mass in the middle.
"""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from scipy import ndimage

from .digits import PIXELS, SIDE
from .files import DataError, open_data
from .ink import find_digit

BOX, WORKING_SIZE = 20, 800
PEN = 2.5 / BOX  # the usual width of MNIST's strokes, as a share of the digit's size
WHITE = 0.95
THICKER_THAN_TEXT = 15  # pixels
MAX_PIXELS = 120_000_000
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM")


def load_digit(path: str | Path) -> np.ndarray:
    """A picture of one digit as one row of 784 pixels in [0, 1], which is what `predict` takes."""
    return digit_stages(path)["centred"].reshape(1, PIXELS)


def digit_stages(path: str | Path) -> dict[str, np.ndarray]:
    """Each stage of `load_digit` by name, as a 2-D array in [0, 1]. After "picture", 1 is ink."""
    path = Path(path).expanduser()
    picture = read_picture(path)
    if prepared := [ink for ink in (picture, 1 - picture) if is_prepared(ink)]:
        ink = field = prepared[0]
        boxed = crop(ink)
    else:
        picture = without_surround(picture)
        ink = find_digit(path, with_margin(resized(picture, max(*picture.shape, WORKING_SIZE // 4))))
        boxed = resized(thickened(crop(ink)), BOX)
        boxed /= boxed.max()
        field = centred(boxed)
    return {"picture": picture, "ink": ink, "cropped": crop(ink), "20-pixel box": boxed, "centred": field}


def read_picture(path: Path) -> np.ndarray:
    """Grey levels from 0 (black) to 1, the way up that the camera recorded, and no larger than is needed."""
    too_large = DataError(path, f"the picture has more than the limit of {MAX_PIXELS:,} pixels")
    with (
        open_data(path) as stream,
        warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
    ):
        try:
            image: Image.Image = Image.open(stream, formats=FORMATS)
            image.draft(None, (2 * WORKING_SIZE, 2 * WORKING_SIZE))  # a large JPEG decodes at a smaller size
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            ImageOps.exif_transpose(image, in_place=True)
            return grey_levels(image)
        except Image.DecompressionBombError:
            raise too_large from None
        except UnidentifiedImageError:
            cause = f"this is not a picture of a kind that is read ({', '.join(FORMATS)}); export it as PNG"
            raise DataError(path, cause) from None
        except (OSError, SyntaxError, ValueError) as error:
            raise DataError(path, f"the picture is cut off or damaged ({error})") from None


def grey_levels(image: Image.Image) -> np.ndarray:
    size = min(WORKING_SIZE, max(image.size))
    if image.mode.startswith(("I", "F")):  # Pillow would clip more than 8 bits, and few cameras fill all 16
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        return resized(levels / (levels.max() or 1), size)
    if not image.has_transparency_data:
        return resized(np.asarray(image.convert("L"), np.float32) / 255, size)
    grey, alpha = (np.asarray(band, np.float32) / 255 for band in image.convert("RGBA").convert("LA").split())
    solid = alpha > alpha.max() / 2
    if not solid.any():
        return resized(np.ones_like(grey), size)
    # What shows is either a sheet with ink on it, which is extended, or the ink alone, which gets a backing.
    tone = float(np.median(grey[solid]))
    is_sheet = crop(solid).mean() > 0.6 and np.ptp(grey[solid]) > 0.2
    backing = tone if is_sheet else float(tone < 0.5)
    return resized(alpha * grey + (1 - alpha) * np.float32(backing), size)


def without_surround(picture: np.ndarray) -> np.ndarray:
    """A dark panel on a white page, as `imshow` draws one, is itself the picture."""
    solid = ndimage.minimum_filter(picture < WHITE, THICKER_THAN_TEXT, mode="constant")
    if not solid.any() or picture[0, 0] < WHITE:
        return picture
    panel, inside = ndimage.find_objects(solid.astype(np.uint8))[0], crop(solid)
    if min(inside.shape) < max(THICKER_THAN_TEXT, max(inside.shape) / 1.5):
        return picture
    has_corners = inside[[1, 1, -2, -2], [1, -2, 1, -2]].all()  # the outermost pixels are blurred
    return picture[panel] if has_corners and inside.mean() > 0.6 else picture


def is_prepared(ink: np.ndarray) -> bool:
    """Whether this is in MNIST's form already, so that any change could only blur it."""
    if ink.shape != (SIDE, SIDE) or ink.max() < 0.9 or not BOX - 4 <= max(crop(ink).shape) <= BOX:
        return False
    return bool(np.abs(np.subtract(ndimage.center_of_mass(ink), SIDE / 2)).max() <= 1)


def with_margin(picture: np.ndarray) -> np.ndarray:
    """One mark on white gets more white around it, since a tight crop may hold more ink than paper."""
    marked = picture < WHITE
    if ndimage.label(marked)[1] != 1 or marked[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        return picture
    return np.pad(picture, max(crop(marked).shape) // 4, constant_values=1)


def resized(image: np.ndarray, longest: int) -> np.ndarray:
    height, width = (max(1, round(side * longest / max(image.shape))) for side in image.shape)
    method = Image.Resampling.BOX if longest < max(image.shape) else Image.Resampling.BICUBIC
    return np.asarray(Image.fromarray(image).resize((width, height), method)).clip(0, 1)


def crop(ink: np.ndarray) -> np.ndarray:
    return ink[ndimage.find_objects((ink > 0).astype(np.uint8))[0]]


def thickened(ink: np.ndarray) -> np.ndarray:
    """Strokes as wide as MNIST's at least, since a thin pen would fade away in 20 pixels."""
    ink = np.pad(resized(ink, 10 * BOX), 2 * BOX)
    strokes = ink > min(0.5, ink.max() / 3)
    # The mean depth of a stroke is a quarter of its width.
    width = 4 * ndimage.distance_transform_edt(strokes)[strokes].mean() - 2
    growth = max(0, (PEN * 10 * BOX - width) / (1 - PEN) / 2)
    return crop((ndimage.distance_transform_edt(~strokes) <= growth).astype(np.float32))


def centred(boxed: np.ndarray) -> np.ndarray:
    field = np.zeros((SIDE, SIDE), np.float32)
    corner = np.round(SIDE / 2 - np.array(ndimage.center_of_mass(boxed)))
    top, left = corner.clip(0, SIDE - np.array(boxed.shape)).astype(int)
    field[top : top + boxed.shape[0], left : left + boxed.shape[1]] = boxed
    return field
