"""Finding a digit in a picture: it is the stroke-shaped mark whose outline is sharp all the way round.

A shadow's outline is soft. A desk, or the corner of a sheet, is sharp on one side only, and a whole sheet is
no stroke. Marks are sought in dark and light ink, at several widths of stroke and levels of contrast.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from .files import DataError

STROKE_WIDTHS = (1 / 24, 1 / 7, 1 / 2)  # at most, as shares of the picture's size
CONTRASTS = (0.05, 0.1, 0.2, 0.35, 0.55)  # as shares of the paper's brightness
MIN_SIZE = 1 / 40  # of the picture's size; anything smaller is a speck
MIN_HEIGHT = 0.4  # of its own size, since no digit lies flat
MIN_SHARPNESS = 0.008  # in grey levels per pixel
BLUNT_SHARE, CUT_OFF_SHARE = 0.15, 0.35  # of a digit's outline, at most
RIM, RIM_PENALTY = 0.03, 0.4  # what reaches the picture's rim is more often a finger or a desk
MAX_RULE_SLOPE, RULE_WIDTH = 0.18, 11  # ten degrees, and pixels


@dataclass
class Mark:
    points: np.ndarray  # (row, column)
    sharpness: float
    discount: float = 1  # the factor that its sharpness has for reaching the rim

    @cached_property
    def size(self) -> int:
        return int(np.ptp(self.points, axis=0).max()) + 1

    @property
    def height(self) -> int:
        return int(np.ptp(self.points[:, 0])) + 1

    @property
    def promise(self) -> float:
        return self.sharpness**2 * (self.height + np.ptp(self.points[:, 1]) / 2)


def find_digit(path: Path, picture: np.ndarray) -> np.ndarray:
    """The picture with 1 on the digit's strokes and 0 elsewhere."""
    picture, readings = ndimage.gaussian_filter(picture, 1), []
    for page in (picture, 1 - picture):
        found = list(filter(None, readings_of(page)))
        best = [mark for marks in found for mark in marks[:2]]
        readings += [[mark for mark in marks if not any(encloses(mark, b) for b in best)] for marks in found]
    readings = [marks for marks in readings if marks and marks[0].height > MIN_HEIGHT * marks[0].size]
    if not readings:
        cause = "the picture is blank, or the digit is too faint, blurred or small, or runs off its sheet"
        raise DataError(path, f"no digit was found; {cause}")
    main, *others = max(readings, key=lambda marks: marks[0].promise)
    if any(is_another_digit(mark, main) for mark in others):
        raise DataError(path, "the picture seems to hold several digits or other marks; crop it to one digit")
    others = [mark for mark in others if mark.sharpness > main.sharpness / 2]
    while near := [i for i, mark in enumerate(others) if belongs(mark, main)]:
        main = Mark(np.vstack([main.points, others.pop(near[0]).points]), main.sharpness)
    digit = np.zeros_like(picture)
    digit[*main.points.T] = 1
    return digit


def readings_of(page: np.ndarray) -> Iterator[list[Mark]]:
    """The dark marks, for each width of stroke and level of contrast."""
    slope = ndimage.gaussian_gradient_magnitude(page, 0.7)
    slope -= 2 * np.median(slope)  # the grain's
    for width in STROKE_WIDTHS:
        window = round(width * max(page.shape)) | 1
        # A closing paints over whatever is narrower than its window, which leaves the paper as it is lit.
        paper = ndimage.grey_closing(page, window)
        own_slope = slope - ndimage.maximum_filter(ndimage.gaussian_gradient_magnitude(paper, 0.7), 9)
        ink = 1 - (page + 0.05) / (np.minimum(paper, usual_tone(page, window)) + 0.05)
        ink = ink.clip(0)  # a ratio, since a shadow dims ink and paper alike
        rules = np.maximum(rules_across(ink), rules_across(ink.T).T)
        mended = ndimage.grey_closing(np.where(ink > 1.5 * rules, ink, 0), 2 * RULE_WIDTH + 1)
        yield from (marks_in(np.minimum(ink, mended) > contrast, own_slope) for contrast in CONTRASTS)


def usual_tone(page: np.ndarray, window: int) -> np.ndarray:
    """The median over three windows. Ink is in the minority; the paper between two lines is not."""
    step = max(1, min(window // 4, max(page.shape) // 20))
    coarse = ndimage.median_filter(page[::step, ::step], min(3 * window // step, 27))
    return np.asarray(Image.fromarray(coarse).resize(page.shape[::-1], Image.Resampling.BILINEAR))


def rules_across(ink: np.ndarray) -> np.ndarray:
    """The darkness of a ruled page's lines: three or more, thin and straight, from side to side."""
    height, width = ink.shape
    thin = ndimage.maximum_filter1d(ndimage.white_tophat(ink, (RULE_WIDTH, 1)), 5, axis=0)
    rules, columns, sample = np.zeros_like(ink), np.arange(width), np.linspace(0, width - 1, 32).astype(int)
    if np.mean(thin > CONTRASTS[0]) < 3 / height:  # too little for three lines
        return rules
    for slope in np.arange(-MAX_RULE_SLOPE, MAX_RULE_SLOPE, 4 / width):
        lines = np.round(slope * (columns - width / 2)).astype(int)
        along = np.sort(thin[(np.arange(height)[:, None] + lines[sample]).clip(0, height - 1), sample])
        for row in np.flatnonzero(along[:, 8] > CONTRASTS[0]):  # dark for three quarters of its length
            line = (row + lines).clip(0, height - 1), columns
            rules[line] = np.maximum(rules[line], along[row, 24])
    is_ruled = ndimage.label(rules[:, width // 2])[1] >= 3
    return ndimage.maximum_filter1d(rules, 3, axis=0) if is_ruled else np.zeros_like(ink)


def marks_in(inked: np.ndarray, slope: np.ndarray) -> list[Mark]:
    """The connected marks that a pen could have made, with the likeliest to be the digit first."""
    labels, marks = ndimage.label(inked, np.ones((3, 3)))[0], []
    outlines = inked & ~ndimage.minimum_filter(inked, 3, mode="constant")
    for label, box in enumerate(ndimage.find_objects(labels), start=1):
        if max(labels[box].shape) < MIN_SIZE * max(inked.shape):
            continue
        inside, corner = labels[box] == label, (box[0].start, box[1].start)
        points, outline = np.argwhere(inside) + corner, np.argwhere(inside & outlines[box]) + corner
        cut_off = ((outline == 0) | (outline + 1 == inked.shape)).any(axis=1)
        if cut_off.mean() > CUT_OFF_SHARE:
            continue
        sharpness = float(np.quantile(slope[*outline[~cut_off].T], BLUNT_SHARE))
        fills_picture = (np.divide(inside.shape, inked.shape) > 0.75).all()  # as after a tight crop
        at_rim = not fills_picture and np.abs(outline / inked.shape - 0.5).max() > 0.5 - RIM
        discount = RIM_PENALTY if at_rim else 1
        sharpness *= discount
        if sharpness > MIN_SHARPNESS and is_stroke(inside, inked[box].sum(), sharpness):
            marks.append(Mark(points, sharpness, discount))
    return sorted(marks, key=lambda mark: -mark.promise)[:40]


def is_stroke(mark: np.ndarray, area: int, sharpness: float) -> bool:
    """Not solid and stout, like a blot; faint and dead straight, like a sheet's edge; or a box."""
    filled = np.argwhere(ndimage.binary_fill_holes(mark))
    across, along = np.sqrt(np.linalg.eigvalsh(np.cov(filled.T)).clip(0))
    ellipse = 4 * np.pi * across * along  # the area of a solid one with the same spread
    is_patch = len(filled) > 0.9 * ellipse and area > 0.85 * len(filled) and along < 2 * across
    is_edge = along > 25 * across and sharpness < 3 * MIN_SHARPNESS
    is_box = len(filled) > 0.93 * mark.size and along < 1.5 * across
    return not (is_patch or is_edge or is_box)


def encloses(mark: Mark, other: Mark) -> bool:
    """Whether a mark, such as a sheet's edge or a figure's axes, lies around another."""
    if not 0.15 * mark.size < other.size < mark.size or other.sharpness < mark.sharpness / 3:
        return False
    low, high = other.points.min(axis=0), other.points.max(axis=0)
    surrounds = (mark.points.min(axis=0) < low).all() and (mark.points.max(axis=0) > high).all()
    return bool(surrounds and not ((low <= mark.points) & (mark.points <= high)).all(axis=1).any())


def gap(mark: Mark, other: Mark) -> int:
    """How far apart two marks' boxes are; negative if they overlap."""
    one, two = mark.points, other.points
    return int(np.max([one.min(axis=0) - two.max(axis=0), two.min(axis=0) - one.max(axis=0)]))


def is_another_digit(mark: Mark, main: Mark) -> bool:
    as_tall = 0.8 < mark.height / main.size < 1.25
    as_sharp = mark.sharpness / mark.discount > main.sharpness / 2
    return bool(as_tall and as_sharp and len(mark.points) > len(main.points) / 4 and gap(mark, main) > 0)


def belongs(mark: Mark, digit: Mark) -> bool:
    """Whether a mark is a stroke that the pen left unjoined, such as the bar of a 5."""
    return 0.15 * digit.size < mark.size < 1.5 * digit.size and gap(mark, digit) < 0.2 * digit.size
