"""pyproject.toml, constraints.txt and environment.yml must tell one story."""

import re
import tomllib

import yaml
from packaging.requirements import Requirement
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = [Requirement(line) for line in PROJECT["dependencies"]]


def test_each_dependency_is_pinned_within_its_bounds():
    pins = re.findall(r"^([\w-]+)==(\S+)", (ROOT / "constraints.txt").read_text("utf-8"), re.M)
    for requirement in DECLARED:
        versions = [version for name, version in pins if name == requirement.name]
        assert versions and all(map(requirement.specifier.contains, versions)), requirement


def test_the_conda_environment_has_each_dependency():
    """The project is installed there with --no-deps."""
    *from_conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    names = [entry.partition("=")[0].replace("_", "-") for entry in from_conda + from_pip["pip"]]
    present = {re.sub(r"-(base|core|py)$", "", name) for name in names} | set(names)
    assert [requirement.name for requirement in DECLARED if requirement.name not in present] == []
