"""Pictures of digits as people make them, generated from a mask of the ink (1) on the paper (0)."""

from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
EXIF_ORIENTATION = 0x0112
# Each digit as pen strokes through points of a 10 x 10 grid, given as "xy xy ...".
STROKES = [
    ["50 31 23 26 38 59 78 86 83 71 50"],
    ["50 49"],
    ["22 31 50 71 73 56 29 89"],
    ["21 50 71 73 44 75 77 59 28"],
    ["30 25 85", "62 69"],
    ["30 34 54 75 77 59 28", "40 80"],
    ["60 42 35 38 59 78 76 55 36"],
    ["20 80 49"],
    ["50 31 33 76 78 59 38 36 73 71 50"],
    ["72 50 31 33 54 73 72 69"],
]


def typed(digit, font):
    image = Image.new("L", (300, 300))
    ImageDraw.Draw(image).text((150, 150), str(digit), 255, ImageFont.truetype(FONTS / font, 280), "mm")
    return image


def drawn(digit, random, pen):
    image = Image.new("L", (600, 600))
    for stroke in STROKES[digit]:
        points = 50 + 55 * np.array([list(map(int, point)) for point in stroke.split()])
        points = points + random.normal(0, 6, points.shape)
        ImageDraw.Draw(image).line(list(map(tuple, points)), 255, pen, "curve")
    return image


def blown_up(pixels):
    image = Image.fromarray((255 * pixels.reshape(28, 28)).astype(np.uint8)).resize((420, 420), Image.BICUBIC)
    return image.point(lambda level: min(255, max(0, 4 * (level - 96))))


def placed(mask, random, size=(1200, 900), share=(0.3, 0.7)):
    side = int(min(size) * random.uniform(*share))
    page = Image.new("L", size)
    corner = [int((length - side) * random.uniform(0.3, 0.7)) for length in size]
    page.paste(mask.resize((side, side), Image.LANCZOS), corner)
    return np.asarray(page, np.float32) / 255


def coloured(ink, pen=(0, 0, 0), paper=(255, 255, 255)):
    return ink[..., None] * np.float32(pen) + (1 - ink[..., None]) * np.float32(paper)


def as_image(colours):
    return Image.fromarray(colours.clip(0, 255).astype(np.uint8))


def photo(mask, random, *spoils):
    """A phone's photo: dim, unevenly lit, grainy, and spoiled in the ways named."""
    ink = placed(mask, random)
    y, x = np.indices(ink.shape, np.float32)
    paper = np.full((*ink.shape, 3), random.uniform(170, 230), np.float32)
    tilt = random.uniform(-0.1, 0.1)
    rules = {"ruled": [y + tilt * x], "squared": [y + tilt * x, x - tilt * y]}
    for across in (across for name in spoils for across in rules.get(name, [])):
        paper[across % 70 < 3] = np.float32([0.55, 0.6, 0.8]) * paper.max()
    if "specks" in spoils:
        for row, column in random.integers(0, ink.shape, (25, 2)):
            paper[row : row + random.integers(2, 8), column : column + random.integers(2, 8)] = 20
    if "table" in spoils:
        paper[(np.abs(x - 600 - tilt * (y - 450)) > 480) | (np.abs(y - 450 + tilt * (x - 600)) > 410)] = 60
    pen = (
        (120, 120, 120)
        if "pencil" in spoils
        else [(20, 20, 20), (30, 40, 140), (170, 30, 30)][random.integers(3)]
    )
    light = 1 - random.uniform(0, 0.4) * x / 1200 - random.uniform(0, 0.2) * y / 900
    across = x - 600 + random.uniform(-1, 1) * (y - 450) + random.uniform(-150, 150)
    if "shadow" in spoils:
        light *= 0.75 + 0.25 * np.tanh(across / 15)
    if "band of shadow" in spoils:
        light *= 0.8 + 0.2 * np.tanh((np.abs(across) - 120) / 30)
    light = ndimage.uniform_filter(light, 3)
    grain = 4 * random.standard_normal((*ink.shape, 1), np.float32)
    return as_image(coloured(ink, pen, paper) * light[..., None] + grain)


def on_a_desk(mask, random, desk, scale=(0.45, 0.9), tilt=0, off_centre=0.05, extras=()):
    """A sheet whose length is `scale` of the picture's height, with the thin shadow that its edge casts."""
    length = int(900 * random.uniform(*scale))
    size = (length, int(0.75 * length))[:: random.choice([1, -1])]
    tone, pen = random.uniform(190, 235), random.choice([20, 60, 120])
    paper = np.full(size[::-1], tone)
    if "ruled" in extras:
        paper[np.arange(size[1]) % (length // 16) < 2] *= 0.75
    ink = placed(mask, random, size, (0.25, 0.7))
    sheet = Image.fromarray((ink * pen + (1 - ink) * paper).astype(np.uint8)).convert("LA")
    sheet = sheet.rotate(random.uniform(-tilt, tilt), Image.BICUBIC, expand=True)
    corner = (np.subtract((1200, 900), sheet.size) / 2 + 900 * off_centre * random.uniform(-1, 1, 2)).astype(
        int
    )
    layer = Image.new("LA", (1200, 900))
    layer.paste(sheet, tuple(corner))
    grey, cover = np.asarray(layer, np.float32).transpose(2, 0, 1) / np.float32([[[1]], [[255]]])
    wood = ndimage.uniform_filter(random.standard_normal(grey.shape, np.float32), (5, 120))
    top = random.uniform(*desk) * (1 + (2.5 if "wood" in extras else 0) * wood)
    top *= 1 - 0.4 * ndimage.uniform_filter(np.roll(cover, random.integers(2, 9, 2), (0, 1)), 7)
    y, x = np.indices(grey.shape, np.float32)
    light = 1 - random.uniform(0, 0.3) * x / 1200
    if "shadow" in extras:
        light *= 0.75 + 0.25 * np.tanh(
            (x - random.uniform(450, 750) + random.uniform(-1, 1) * (y - 450)) / 12
        )
    grain = 3 * random.standard_normal(grey.shape, np.float32)
    return as_image((cover * grey + (1 - cover) * top) * light + grain)


def transparent(mask, random, pen):
    ink = placed(mask, random)
    return as_image(np.dstack([coloured(ink, pen, pen), 255 * ink]))


def cut_out_sheet(mask, random):
    sheet = as_image(coloured(placed(mask, random))).convert("RGBA")
    return sheet.rotate(4, expand=True)


def sideways(mask, random):
    image = photo(mask, random).transpose(Image.ROTATE_90)
    image.getexif()[EXIF_ORIENTATION] = 6
    return image


def tight(mask, _):
    return as_image(coloured(np.asarray(mask.crop(mask.getbbox())) / 255))


def plain(pen, paper, **where):
    return lambda mask, random: as_image(coloured(placed(mask, random, **where), pen, paper))


def spoiled(*spoils):
    return lambda mask, random: photo(mask, random, *spoils)


DARK, LIGHT = (20, 140), (225, 255)
DESKS = {
    "dark desk": {"desk": DARK},
    "light desk": {"desk": LIGHT, "tilt": 10},
    "tilted sheet": {"desk": DARK, "tilt": 20},
    "small sheet": {"desk": DARK, "scale": (0.25, 0.4), "tilt": 10, "off_centre": 0.25},
    "sheet out of the frame": {"desk": DARK, "scale": (1, 1.3), "tilt": 10, "off_centre": 0.15},
    "wooden desk": {"desk": (70, 170), "tilt": 10, "extras": ["wood"]},
    "shadow over a desk": {"desk": (20, 255), "tilt": 10, "extras": ["shadow"]},
    "ruled sheet on a desk": {"desk": DARK, "scale": (0.7, 1.2), "tilt": 10, "extras": ["ruled"]},
}
SCENES = {
    **{f"{name}.jpg": partial(on_a_desk, **options) for name, options in DESKS.items()},
    "black on white.png": plain(0, (255, 255, 255)),
    "white on black.png": plain(255, (0, 0, 0)),
    "chalk.jpg": plain((230, 230, 220), (40, 80, 60)),
    "yellow on white.png": plain((255, 220, 0), (255, 255, 255)),
    "small on a large page.jpg": plain(0, (250, 250, 240), size=(2400, 1800), share=(0.1, 0.2)),
    "icon.png": plain(0, (255, 255, 255), size=(32, 32), share=(0.8, 1)),
    "tightly cropped.png": tight,
    "black on nothing.png": lambda mask, random: transparent(mask, random, (0, 0, 0)),
    "white on nothing.png": lambda mask, random: transparent(mask, random, (255, 255, 255)),
    "cut-out sheet.png": cut_out_sheet,
    "16 bits.png": lambda mask, random: Image.fromarray(
        (4000 - 3000 * placed(mask, random)).astype(np.uint16)
    ),
    "sideways.jpg": sideways,
    **{
        f"{name}.jpg": spoiled(name)
        for name in ("shadow", "band of shadow", "ruled", "squared", "specks", "table")
    },
    "pencil.jpg": spoiled("pencil", "specks"),
    "everything.jpg": spoiled("shadow", "ruled", "specks"),
}


def save_scene(scene, mask, random, folder):
    image = SCENES[scene](mask, random)
    image.save(folder / scene, exif=image.getexif(), compress_level=1)
    return folder / scene
