"""A trace's fractions as text. A number too long to read is rounded, and marked with ≈."""

from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction

from course_report.show.wording import SUPERSCRIPTS

MAX_CHARACTERS, ROUNDED_DIGITS, LONGEST_UNBROKEN = 10, 4, 16
SPACE = "\u00a0"  # no line breaks inside a product or a short vector
TIMES, EQUALS = f"{SPACE}×{SPACE}", f"{SPACE}={SPACE}"


def exact(value: Fraction | int, room: int = MAX_CHARACTERS, as_fraction: bool = False) -> str:
    """A decimal where that ends in time, and otherwise a fraction, which `as_fraction` puts first."""
    sign, size = "−" if value < 0 else "", abs(Fraction(value))
    decimal = to_digits(size, room)
    forms = [f"{decimal:f}", str(size)] if decimal == size else [str(size)]
    for form in reversed(forms) if as_fraction else forms:
        if len(form) <= room:
            return sign + form
    decimal = to_digits(size, ROUNDED_DIGITS)
    sign, power = sign if decimal == size else f"≈{sign}", decimal.adjusted()
    if abs(power) < ROUNDED_DIGITS:
        return f"{sign}{decimal:f}"
    return f"{sign}{decimal.scaleb(-power):f}×10{str(power).translate(SUPERSCRIPTS)}"


def to_digits(value: Fraction, digits: int) -> Decimal:
    """Decimals, since an activation can be too large for a float."""
    decimal = Context(digits).divide(value.numerator, value.denominator)
    return decimal.normalize() if decimal == value else decimal


def equals(value: Fraction | int) -> str:
    """ " = value" or " ≈ value"."""
    text = exact(value)
    return f"{SPACE}≈{SPACE}{text[1:]}" if text.startswith("≈") else f"{EQUALS}{text}"


def alike(values: Iterable[Fraction], room: int = MAX_CHARACTERS) -> list[str]:
    """In one notation: fractions, if any of them needs one."""
    numbers = list(values)
    as_fractions = any("/" in exact(number, room) for number in numbers)
    return [exact(number, room, as_fractions) for number in numbers]


def exact_vector(values: Iterable[Fraction], room: int = MAX_CHARACTERS) -> str:
    text = f"({', '.join(alike(values, room))})"
    return text.replace(" ", SPACE) if len(text) <= LONGEST_UNBROKEN else text


def signed(label: int) -> str:
    return "+1" if label > 0 else "−1"
