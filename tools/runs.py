"""What the Makefile's papermill rule leaves in a folder: a notebook, records, figures, a log."""

import json
import re
from pathlib import Path

from rmtlib.replication._records import Record

from . import files, notebooks


class Run:
    """One run of the notebook at `path`. `error` is empty if it ran through."""

    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.folder = path, folder
        log, output = folder / "records", folder / "output.ipynb"
        lines = log.read_text("utf-8").splitlines() if log.exists() else []
        self.records = [Record(**json.loads(line)) for line in lines]
        self.notebook = notebooks.read(output) if output.exists() else None
        self.outputs = notebooks.outputs(self.notebook) if self.notebook else []
        self.error = self._error()

    @property
    def strict_error(self) -> str:
        """`error`, or else the checks that do not hold, as all must at the committed parameters."""
        return self.error or "\n".join(r.complaint() for r in self.records if not r.acceptable)

    def stored(self, *, as_run: bool = False) -> bytes | None:
        """The executed notebook; unless `as_run`, without the cell that papermill injected."""
        if self.notebook is None:
            return None
        if not as_run:
            cells = self.notebook.cells
            self.notebook.cells = [c for c in cells if "injected-parameters" not in c.metadata.tags]
        return notebooks.stored_form(self.notebook, self.records)

    def figures(self, folder: Path, suffix: str) -> dict[Path, bytes | None]:
        """The changes that bring this notebook's figures in `folder` up to date.

        Its figures are called `<notebook>` or `<notebook>-<name>`. One that it no longer draws is
        removed, and one that looks the same is left alone.
        """
        own = [old for old in folder.glob(f"*{suffix}") if old.stem.split("-")[0] == self.path.stem]
        changes: dict[Path, bytes | None] = dict.fromkeys(own)
        for path in sorted((self.folder / "figures").glob(f"*{suffix}")):
            old, new = folder / path.name, path.read_bytes()
            changes[old] = new
            if old.exists() and files.look_alike(old.read_bytes(), new):
                del changes[old]
        return changes

    def _error(self) -> str:
        for output in self.outputs:
            if output.get("ename") == "SystemExit":  # which papermill takes for success
                return "SystemExit: some code called sys.exit() before the notebook's end"
            if output.output_type == "error":
                return f"{output.ename}: {output.evalue}"
        if (self.folder / "ran").exists():
            return ""
        # The kernel died or hung, or the file is no notebook.
        log = (self.folder / "log").read_text("utf-8", "replace")
        errors = re.findall(r"\w+Error: .*", log)
        return errors[-1] if errors else f"papermill stopped, and its log ends: {log[-300:]}"
