"""Jupyter server extensions: the export menu, and saving."""
