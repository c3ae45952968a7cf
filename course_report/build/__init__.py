"""Run notebooks, typeset them, and pack the hand-in. `cli.py` is the command, and `build.py` its steps."""
