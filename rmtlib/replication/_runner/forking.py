"""Kernels forked from a process that has done the slow imports, which are most of a short run."""

import multiprocessing
import os
import threading
from typing import Any

from jupyter_client.provisioning import LocalProvisioner

_FORKS = multiprocessing.get_context("forkserver")
_PRELOADED = [
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "matplotlib.pyplot",
    "networkx",
    "scipy.stats",
    "sympy",
]
_INLINE = "module://matplotlib_inline.backend_inline"


class ForkingProvisioner(LocalProvisioner):
    """Starts a kernel as a fork. Each is a process of its own, which no notebook has touched."""

    process: Any

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        _FORKS.set_forkserver_preload([*_PRELOADED, __name__])
        options = cmd[cmd.index("-f") :]
        self.process = _Fork(target=_serve, args=(options, kwargs["env"], kwargs.get("cwd")))
        self.process.start()
        self.pid = self.pgid = self.process.pid
        return self.connection_info


class _Fork(_FORKS.Process):  # type: ignore[name-defined]
    """A process with the methods of `subprocess.Popen` that a provisioner calls."""

    stdin = stdout = stderr = None

    def poll(self) -> int | None:
        return self.exitcode

    def wait(self) -> int | None:
        self.join()
        return self.exitcode

    def send_signal(self, number: int) -> None:
        if self.is_alive():
            os.kill(self.pid, number)


def die_with_parent() -> None:
    """End this process when the one that asked for it ends, even if that is killed outright."""

    def watch() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(options: list[str], env: dict[str, str], cwd: str | None) -> None:
    import matplotlib
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()  # A kernel is stopped by a signal to its group.
    die_with_parent()
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(env)
    # Matplotlib reads this variable when it is imported, which here was before the kernel set it.
    matplotlib.rcParams["backend"] = env.get("MPLBACKEND", _INLINE)
    # A kernel that knows no parent prints instructions for a person.
    IPKernelApp.launch_instance(options, parent_handle=os.getppid())
