"""Keeping a field's value together in a formula, with braces or parentheses only where it needs them."""

import re

NUMBER = re.compile(r"(?=.*\d)([-+\d.,/{}^ ]|\\times|\\%)+")  # as `as_tex` writes one
DIGITS = re.compile(r"([\d.]|\{,\})+")
POWER = re.compile(r"\s*[\^!]")
# What the formula may end with, up to the field.
DIVISION = re.compile(r"(/|\\div)\s*\Z")
OPERATOR = re.compile(r"([-+/]|\\(div|times|cdot|pm))\s*\Z")
SCRIPT = re.compile(r"(?<!\\)[\^_]\s*\Z")
COMMAND_OR_ARGUMENT = re.compile(r"(\\[a-zA-Z]+|\})\s*\Z")


def grouped(before: str, tex: str, after: str, has_own_sign: bool) -> str:
    """With `has_own_sign`, as in `x <<b:+>>`, the sign is an operator, whose spacing braces would spoil."""
    is_number = NUMBER.fullmatch(tex)
    if is_number and needs_parentheses(before, tex, after):
        tex = f"({tex})"
    may_be_argument = is_number and not has_own_sign and COMMAND_OR_ARGUMENT.search(before)
    return f"{{{tex}}}" if may_be_argument or SCRIPT.search(before) else tex


def needs_parentheses(before: str, number: str, after: str) -> bool:
    return bool(
        (POWER.match(after) and not DIGITS.fullmatch(number) and not SCRIPT.search(before))
        or (DIVISION.search(before) and re.search(r"/|\\times", number))
        or (OPERATOR.search(before) and number.startswith("-"))
    )
