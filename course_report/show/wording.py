"""Numbers and lists as a person writes them."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from .markup import CODE, MATH, Markdown, plain

LEVEL, RAISED = "-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
SUPERSCRIPTS, EXPONENTS = str.maketrans(LEVEL, RAISED), str.maketrans(RAISED, LEVEL)
TEX_SIGNS = str.maketrans({"−": "-", "×": r"\times", "∞": r"{\infty}", "\u00a0": " "})
RARE_SIGNS = re.compile(f"{MATH.pattern}|{CODE}|(?P<rare>10[{RAISED}]+|∞)", re.DOTALL)
SMALLEST_IN_DECIMALS, LARGEST_IN_DECIMALS = 1e-4, 1e9


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def number(value: Any, spec: str = "") -> Markdown:
    """`format(value, spec)` with a true minus sign and power of ten. By default, three digits."""
    if not spec and isinstance(value, Integral):
        value, spec = int(value), ","
    elif not spec and not isinstance(value, Fraction):
        in_decimals = SMALLEST_IN_DECIMALS <= abs(value) < LARGEST_IN_DECIMALS
        spec = ",.0f" if in_decimals and abs(value) >= 100 else ".3g"
    text = format(float(value) if spec and isinstance(value, Fraction) else value, spec)
    text = re.sub(r"^-(?=[0.]+%?$)", "+" if "+" in spec else "", text)  # no "-0.00"
    if found := re.fullmatch(r"(.*\d)e([-+]\d+)", text):
        power = "10" + str(int(found[2])).translate(SUPERSCRIPTS)
        text = {0.0: "0", 1.0: power}.get(float(found[1].replace(",", "")), f"{found[1]}\u00a0×\u00a0{power}")
    return Markdown(text.replace("-", "−").replace("inf", "∞" if math.isinf(value) else "inf"))


def as_tex(text: str) -> str:
    """`number`'s signs as TeX, where a bare % would hide the rest of the formula."""
    text = re.sub(f"10([{RAISED}]+)", lambda power: f"{{10^{{{power[1].translate(EXPONENTS)}}}}}", text)
    return re.sub(r"(?<!\\)%", r"\\%", text).translate(TEX_SIGNS)


def fit_for_latex(source: str) -> str:
    """Markdown with `number`'s rarer signs as formulas. LaTeX's text font would print 10⁻⁷ as 10."""
    return RARE_SIGNS.sub(lambda found: f"${as_tex(found[0])}$" if found["rare"] else found[0], source)


def written(value: Any, spec: str = "") -> Markdown:
    """Any value, ready for a sentence. Text stays text."""
    if isinstance(value, Markdown):
        return value
    return number(value, spec) if is_number(value) else plain(format(value, spec))


def joined(items: Iterable[Any], each: str = "{}") -> Markdown:
    """ "a, b and c". `each` is Markdown with {} where an item goes, such as "“{}”" or "${}$"."""
    words = [each.replace("{}", written(item)) for item in items] or ["none"]
    return Markdown(f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0])


def plural(count: int, noun: str, irregular: str = "") -> Markdown:
    stem = re.sub(r"(?<=[^aeiou])y$", "ie", noun)
    regular = stem + ("es" if re.search(r"(s|x|(?<!epo)ch|sh)$", noun) else "s")
    return Markdown(f"{count:,} {noun if count == 1 else irregular or regular}")


def vector(values: Iterable[Any]) -> Markdown:
    """TeX for a row of exact or rounded numbers, without the dollars."""
    return Markdown(f"({', '.join(map(entry, values))})")


def entry(value: Any, spec: str = "") -> str:
    """By default three decimals, or three digits of a number below 1, so that only 0 prints as 0."""
    if spec or isinstance(value, Fraction):
        return as_tex(number(value, spec))
    value = float(value)  # single precision would not round to a short decimal
    return as_tex(number(value, ".3g") if abs(value) < 1 else number(round(value, 3), ".12g"))


def matrix(rows: Iterable[Iterable[float]], spec: str = "") -> Markdown:
    """TeX for a matrix, without the dollars."""
    lines = [[entry(value, spec) for value in row] for row in rows]
    body = r" \\ ".join(" & ".join(line) for line in lines)
    return Markdown(rf"\left(\begin{{array}}{{{'r' * len(lines[0])}}} {body} \end{{array}}\right)")
