"""The checker of derivations, and the errors that it raises."""

from course_report.derive import Algebra, CheckFailed, FalseStep, Refused, Undecided

__all__ = ["Algebra", "CheckFailed", "FalseStep", "Refused", "Undecided"]
