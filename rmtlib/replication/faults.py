"""The faults that `make audit` plants: slips that a careless author could make."""

from dataclasses import dataclass
from pathlib import Path

IN_NOTEBOOK = "notebook"  # as `file`: the formula lives in the notebook's own code


@dataclass(frozen=True)
class Fault:
    """An edit after which a check must fail.

    Parameters
    ----------
    name : str
        The slip, in words.
    notebook : str
        The notebook to run.
    file : str
        The file to edit, under ``rmtlib/``; or ``"notebook"``.
    right, wrong : str
        The text to replace, which must occur once, and its replacement.
    statement : str
        The statement whose own checks must catch it; if empty, any in the notebook.
    """

    name: str
    notebook: str
    file: str
    right: str
    wrong: str
    statement: str = ""

    def edit(self, *sources: str) -> list[str]:
        """Make the slip.

        Parameters
        ----------
        *sources : str
            A file's text, or that of a notebook's cells.

        Returns
        -------
        list of str
            The same, edited.
        """
        if sum(source.count(self.right) for source in sources) != 1:
            raise ValueError(f"to plant '{self.name}', {self.file} must hold {self.right!r} once")
        return [source.replace(self.right, self.wrong) for source in sources]

    def plant(self, library: Path) -> None:
        """Edit a copy of the library.

        Parameters
        ----------
        library : pathlib.Path
            The copy of the folder ``rmtlib``.
        """
        path = library / self.file
        path.write_text(self.edit(path.read_text("utf-8"))[0], "utf-8")
