"""Kernels that behave alike for every user, and never outlive a run.

This module is also a pytest plug-in, which gives nbval the same kernels as papermill.
"""

import contextlib
import logging
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager, KernelManager

from .forking import ForkingProvisioner

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# The second keeps the debugger of a forked kernel from warning of breakpoints.
_SWITCHES = ("JUPYTER_PREFER_ENV_PATH", "PYDEVD_DISABLE_FILE_VALIDATION")
_FOREIGN = ("JUPYTER_PATH", "MPLBACKEND", "PYTHONSTARTUP", "PYTEST_ADDOPTS", "RMTLIB_")
_LONGEST_TMPDIR = 50  # bytes: a socket's whole path may have about 100


@contextlib.contextmanager
def environment(values: dict[str, str]) -> Iterator[None]:
    """Set environment variables for the processes started inside the block."""
    before = os.environ.copy()
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextlib.contextmanager
def isolated() -> Iterator[None]:
    """One BLAS thread, none of the user's IPython settings, and a scratch directory."""
    _prepare_matplotlib()
    folder = None if len(os.fsencode(tempfile.gettempdir())) <= _LONGEST_TMPDIR else "/tmp"
    with tempfile.TemporaryDirectory("", "rmt", folder, ignore_cleanup_errors=True) as scratch:
        values = dict.fromkeys(("JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "TMPDIR"), scratch)
        with environment(values | dict.fromkeys((*_THREADS, *_SWITCHES), "1")):
            for name in [name for name in os.environ if name.startswith(_FOREIGN)]:
                del os.environ[name]
            yield


def _prepare_matplotlib() -> None:
    """Let Matplotlib find a writable folder and cache its fonts now, or it says so in a notebook.

    If the home is not writable it exports the folder that it takes instead, which kernels inherit.
    """
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    import matplotlib.font_manager  # noqa: F401


def scratch() -> Path:
    """The directory of the enclosing `isolated` block, which is removed however the run ends."""
    return Path(os.environ["JUPYTER_RUNTIME_DIR"])


def _over_ipc() -> dict[str, str]:
    """Sockets are files, so parallel kernels cannot race for a port."""
    return {"transport": "ipc", "connection_file": str(scratch() / f"{secrets.token_hex(4)}.json")}


class PapermillKernels(AsyncKernelManager):
    """Starts the running Python, whatever kernels the user has registered."""

    def __init__(self, **options: Any) -> None:
        specs = KernelSpecManager(kernel_dirs=[])
        super().__init__(kernel_spec_manager=specs, **_over_ipc(), **options)


class ForkedPapermillKernels(PapermillKernels):
    """The same, quicker from the second kernel on. It cannot change PYTHONPATH."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        _fork_kernels(self)


def _fork_kernels(manager: KernelManager) -> None:
    manager.provisioner = ForkingProvisioner(kernel_spec=manager.kernel_spec, parent=manager)


class _NbvalKernels(KernelManager):
    def __init__(self, **options: Any) -> None:
        super().__init__(**_over_ipc(), **options)
        _fork_kernels(self)

    def start_kernel(self, **options: Any) -> None:
        # Parallel kernels would otherwise contend for one history database.
        history = "--HistoryManager.hist_file=:memory:"
        unrendered = "--InlineBackend.figure_formats=[]"  # nbval does not look inside pictures.
        super().start_kernel(extra_arguments=[history, unrendered], **options)


def pytest_configure() -> None:
    import nbval.kernel

    nbval.kernel.KernelManager = _NbvalKernels


def kill_trees(pids: Iterable[int]) -> None:
    """Kill processes and their descendants, freezing each first so that it starts no more."""
    for pid in pids:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            process.suspend()
            kill_trees(child.pid for child in process.children())
            process.kill()
