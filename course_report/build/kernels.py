"""Running one notebook with papermill, in a clean kernel of this interpreter."""

import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError
from nbformat import NotebookNode
from papermill.engines import papermill_engines

from ..protocol import OUTPUT_VARIABLE
from . import failures
from .processes import descendants, end_family
from .record import Record

# One BLAS thread each: kernels don't fight over the cores, and sums don't depend on how many there are.
ENVIRONMENT = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1") | {
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
# The notebook's folder stays off sys.path until IPython puts it back, so that its files hide nothing of ours.
LAUNCH = (
    "import sys; sys.path[:] = filter(None, sys.path); from course_report.build.launcher import main; main()"
)
START_SECONDS = OUTPUT_SECONDS = 120
EXIT_SECONDS = 20
logging.getLogger("papermill").setLevel(logging.CRITICAL)  # failures are reported once, by the build


class Kernel:
    """One run's kernel. `folder` is private to it; what the notebook makes goes to `output` there."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.output = folder, folder / "output"
        self.process: subprocess.Popen | None = None
        self.family: psutil.Process | None = None
        self.stopped, self.lingered = threading.Event(), False
        self.output.mkdir(parents=True)

    def stop(self) -> None:
        """Any thread may call this, at any time."""
        self.stopped.set()
        if family := self.family:
            end_family(family, descendants(family))

    def manager_class(self, sockets: Path) -> type:
        kernel, folder = self, self.folder
        variables = {OUTPUT_VARIABLE: str(self.output), "IPYTHONDIR": str(folder / "ipython")}
        command = [sys.executable, "-c", LAUNCH, str(os.getpid()), str(folder / "record"), str(folder)]

        class Manager(AsyncKernelManager):
            @property
            def kernel_spec(self) -> KernelSpec:
                return KernelSpec(argv=[*command, "{connection_file}"], language="python")

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                if os.name == "posix":  # another program can take a TCP port before the kernel binds it
                    self.transport, self.ip = "ipc", str(sockets / "kernel")
                with (folder / "stderr").open("wb") as stderr:
                    environment = os.environ | ENVIRONMENT | variables
                    options.update(stdout=subprocess.DEVNULL, stderr=stderr, env=environment)
                    await super().start_kernel(**options, independent=True)
                kernel.process = process = self.provisioner.process  # type: ignore[union-attr]
                kernel.family = psutil.Process(process.pid)
                if kernel.stopped.is_set():
                    kernel.stop()

            async def shutdown_kernel(self, now: bool = True, restart: bool = False) -> None:  # type: ignore[override]
                """Python exits by itself, which closes the files that the cells left open."""
                if kernel.process and kernel.family:
                    family = descendants(kernel.family)  # afterwards, they are nobody's
                    if kernel.process.poll() is None:
                        await self.request_shutdown()
                        with suppress(subprocess.TimeoutExpired):
                            kernel.process.wait(EXIT_SECONDS)
                    kernel.lingered = kernel.process.poll() is None
                    end_family(kernel.family, family)
                    kernel.process.wait()
                    kernel.family = None

        return Manager

    def run(self, notebook: NotebookNode, folder: Path) -> Record:
        """Execute `notebook` in place, in `folder`. Raises failures.Failure if it does not reach its end."""
        sockets = TemporaryDirectory()  # not in self.folder, since a socket's path must be short
        try:
            papermill_engines.execute_notebook_with_engine(
                None,
                notebook,
                kernel_name="python3",
                progress_bar=False,
                kernel_manager_class=self.manager_class(Path(sockets.name)),
                resources={"metadata": {"path": str(folder)}},
                start_timeout=START_SECONDS,
                iopub_timeout=OUTPUT_SECONDS,
                record_timing=False,
            )
        except CellTimeoutError:
            cause = f"its output was still arriving {OUTPUT_SECONDS} s after it ended; make it print less"
            raise failures.Failure(cause) from None
        except RuntimeError:  # nbclient's DeadKernelError is one
            stderr = (self.folder / "stderr").read_text("utf-8", "replace")
            code = self.process.returncode if self.process else None
            raise failures.Failure(failures.death(notebook, code, stderr)) from None
        finally:
            self.stop()
            sockets.cleanup()
        record = Record.from_log(self.folder / "record")
        if notebook.metadata.papermill.exception:
            raise failures.Failure(failures.exception(notebook, record))
        if self.lingered:
            raise failures.Failure(
                f"Python was still running {EXIT_SECONDS} s after the last cell, so files may be unfinished. "
                "End the threads that the notebook starts, or make them daemons."
            )
        return record
