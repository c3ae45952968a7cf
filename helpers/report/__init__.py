"""Run notebooks, typeset them and bundle the results. Knows no machine learning."""

KEY = "course_report"  # of our entries in notebook and output metadata


class ReportError(Exception):
    """A failure whose message is written for the user."""
