import argparse
import os
import platform
import warnings

from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor

from . import commands, descent, loaders, scaling, targets

SUITES = {
    suite.__name__.split(".")[-1]: suite.run for suite in (targets, descent, scaling, loaders, commands)
}

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
os.environ["PYTHONWARNINGS"] = "ignore"  # the peers' workers warn at their iteration limits
warnings.simplefilter("ignore")
print(f"{platform.machine()}, {cpu_count()} cores, Python {platform.python_version()}")
for name in parser.parse_args().suites:
    print(f"\n## {name}\n")
    SUITES[name]()
    get_reusable_executor().shutdown()  # idle workers would count towards the next suite's memory
