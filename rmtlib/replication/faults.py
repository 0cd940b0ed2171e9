"""The faults that `make audit` plants: small edits that a careless author could make."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    """Replace `right` by `wrong` in `file`; a check of `notebook` must then fail."""

    name: str
    notebook: str
    file: str
    right: str
    wrong: str

    def plant(self, library: Path) -> None:
        """Edit the copy of `rmtlib` at `library`."""
        path = library / self.file
        source = path.read_text("utf-8")
        if source.count(self.right) != 1:
            raise ValueError(f"to plant '{self.name}', {self.file} must hold {self.right!r} once")
        path.write_text(source.replace(self.right, self.wrong), "utf-8")


FAULTS: tuple[Fault, ...] = ()
