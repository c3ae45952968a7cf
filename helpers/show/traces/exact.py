"""A trace's fractions as text. A number too long to read is rounded, and marked with ≈."""

from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction

from course_report.show.wording import SUPERSCRIPTS

MAX_CHARACTERS, ROUNDED_DIGITS, LONGEST_UNBROKEN = 10, 4, 16
SPACE = "\u00a0"  # no line breaks inside a product or a short vector
TIMES, EQUALS = f"{SPACE}×{SPACE}", f"{SPACE}={SPACE}"


def exact(value: Fraction | int, room: int = MAX_CHARACTERS) -> str:
    """The fraction, or its decimal where that ends and is shorter."""
    sign, size = "−" if value < 0 else "", abs(Fraction(value))
    decimal = to_digits(size, room)
    forms = [str(size), f"{decimal:f}"] if decimal == size else [str(size)]
    if len(shortest := min(forms, key=len)) <= room:
        return sign + shortest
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


def exact_vector(values: Iterable[Fraction], room: int = MAX_CHARACTERS) -> str:
    text = f"({', '.join(exact(value, room) for value in values)})"
    return text.replace(" ", SPACE) if len(text) <= LONGEST_UNBROKEN else text


def signed(label: int) -> str:
    return "+1" if label > 0 else "−1"
