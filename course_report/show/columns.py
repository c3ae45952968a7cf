"""A table's column as text, with its numbers in one format."""

import math
from collections.abc import Callable
from numbers import Rational
from typing import Any

from .wording import LARGEST_IN_DECIMALS, is_number, number

Format = str | Callable[[Any], str]
MAX_DECIMALS, SIGNIFICANT_DIGITS = 6, 4
NOISE = 1e-7  # rounding error, even in single precision, is a smaller share of a number
FIRST_WITH_COMMAS = 10_000  # a year takes none


def as_texts(column: Any, form: Format = "") -> list[str]:
    """`column` is a pandas Series or Index."""
    is_time = column.dtype.kind in "mM"  # pandas leaves out a time of day that is always midnight
    values = (column.astype(str) if is_time and not callable(form) else column).tolist()
    sizes = [abs(value) for value in values if is_number(value) and 0 < abs(value) < math.inf]
    commas = "," if max(sizes, default=0) >= FIRST_WITH_COMMAS else ""
    rounding = decimals_for([size for size in sizes if not isinstance(size, Rational)])

    def as_text(value: Any) -> str:
        if callable(form):
            return form(value)
        if not is_number(value):
            return value if isinstance(value, str) else str(value)
        if isinstance(value, int):
            return number(value, form or f"{commas}d")
        return number(value, form or ("" if isinstance(value, Rational) else commas + rounding))

    return ["—" if missing else as_text(v) for v, missing in zip(values, column.isna(), strict=True)]


def decimals_for(sizes: list[float]) -> str:
    """As many as the numbers have, up to four digits of the smallest; powers of ten if that is too many."""
    enough = max(2, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(min(sizes, default=1))))
    exact = (d for d in range(enough) if all(abs(s - round(s, d)) < NOISE * min(s, 1000) for s in sizes))
    decimals = next(exact, enough)
    fits = decimals <= MAX_DECIMALS and max(sizes, default=0) < LARGEST_IN_DECIMALS
    return f".{decimals}f" if fits else f".{SIGNIFICANT_DIGITS}g"
