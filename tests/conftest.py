import os
import re
from pathlib import Path
from types import SimpleNamespace

import matplotlib
import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, course_report

import helpers

matplotlib.use("agg")  # on a desktop, pyplot would open windows
settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def mnist():
    return helpers.load_mnist()


@pytest.fixture
def shown(monkeypatch):
    """The data of each output, as the test displays it."""
    from IPython.core.interactiveshell import InteractiveShell

    outputs = []
    publisher = SimpleNamespace(publish=lambda data, **_: outputs.append(data))
    monkeypatch.setattr(InteractiveShell, "instance", lambda: SimpleNamespace(display_pub=publisher))
    return outputs


@pytest.fixture(scope="session")
def course_data():
    folder = Path(os.environ.get("COURSE_DATA", ROOT.parent / "shared" / "course-data"))
    if not folder.is_dir():
        pytest.skip("the courses' own files cannot ship; set COURSE_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def full_build(tmp_path_factory):
    """The real report, from the full data."""
    output = tmp_path_factory.mktemp("report")
    result = course_report("build", "-o", output, cwd=ROOT)
    assert result.returncode == 0, result.stderr
    assert re.findall("warning: (.{16})", result.stderr) == ["No author is set"]
    return output
