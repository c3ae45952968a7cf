"""Derivations that are printed and checked from the same lines of text. See docs/derivations.md.

parsing → meaning (one sum-and-index formula for each entry) → verdict, which asks `sampling` for a
counterexample and `proving` for a proof. `notation` prints what `parsing` read.
"""

from .derivations import Algebra
from .outcomes import CheckFailed, FalseStep, Refused, Undecided

__all__ = ["Algebra", "CheckFailed", "FalseStep", "Refused", "Undecided"]
