import argparse
import os
import platform
import warnings

from . import commands, loaders, scaling, targets

SUITES = {"targets": targets.run, "scaling": scaling.run, "loaders": loaders.run, "commands": commands.run}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
os.environ["PYTHONWARNINGS"] = "ignore"  # the peers' workers warn at their iteration limits
warnings.simplefilter("ignore")
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in parser.parse_args().suites:
    print(f"\n## {name}\n")
    SUITES[name]()
