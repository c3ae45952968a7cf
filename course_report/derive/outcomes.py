"""How a check can end."""

from dataclasses import dataclass
from enum import IntEnum

from ..show.running.refusals import Brief


class Strength(IntEnum):
    SAMPLED = 1
    SIZES_TRIED = 2
    PROVED = 3


@dataclass(frozen=True)
class Holds:
    strength: Strength
    sizes: tuple[dict[str, int], ...] = ()


class CheckFailed(Brief, AssertionError):
    """The derivation is not shown."""


class FalseStep(CheckFailed):
    """There are numbers at which a step fails."""


class Undecided(CheckFailed):
    """A step was neither proved nor refuted."""


class Refused(CheckFailed, ValueError):
    """The text has no meaning, or more than one."""


class Undefined(ArithmeticError):
    """A term has no value at some point. This never leaves the checker."""
