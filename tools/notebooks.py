"""The notebooks as files: finding them, their parameters and records, their stored form."""

import ast
import difflib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from rmtlib.replication._records import Record

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_KEPT = ("tags", "mystnb")  # of a cell's metadata; the second holds a picture's alt text


def find(root: Path, names: Sequence[str] = ()) -> list[Path]:
    """The notebooks that `names` stand for; all of them if there is no name."""
    paths = sorted((root / "notebooks").rglob("*.ipynb"))
    paths = [path for path in paths if ".ipynb_checkpoints" not in path.parts]
    if not paths:
        raise ValueError(f"there is no notebook under {root / 'notebooks'}")
    return list(dict.fromkeys(_one(paths, name) for name in names)) or paths


def _one(paths: list[Path], name: str) -> Path:
    """A name is a file's stem, or its first words: lemma_3_1 is not lemma_3_10."""
    stem = Path(name).name.removesuffix(".ipynb")
    matches = [path for path in paths if path.stem == stem]
    matches = matches or [path for path in paths if path.stem.startswith(f"{stem}_")]
    if len(matches) == 1:
        return matches[0]
    stems = [path.stem for path in matches or paths]
    near = stems if matches else difflib.get_close_matches(stem.lower(), stems, cutoff=0.5)
    raise ValueError(
        f"NB={name} matches {len(matches) or 'no'} notebooks: use one of {', '.join(near or stems)}"
    )


def read(path: Path) -> NotebookNode:
    return nbformat.reader.reads(path.read_text("utf-8"))  # unvalidated, which is far quicker


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The names and values of the `parameters` cell, read without running it."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    values = {}
    for line in ast.parse("\n".join(cell.source for cell in cells)).body:
        try:
            (target,) = line.targets  # type: ignore[attr-defined]
            values[target.id] = ast.literal_eval(line.value)  # type: ignore[attr-defined]
        except (AttributeError, ValueError):
            raise ValueError(
                f"the parameters cell holds `{ast.unparse(line)}`; it may hold only "
                "`name = literal`, since a derived value would not follow an override"
            ) from None
    return values


def records(notebook: NotebookNode) -> list[Record]:
    """The checks of the run that the notebook shows."""
    stored = notebook.metadata.get("rmtlib", {}).get("checks", [])
    return [Record(**check) for check in stored]


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def has_unrun_cell(notebook: NotebookNode) -> bool:
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return any(cell.execution_count is None for cell in code)


def stored_form(notebook: NotebookNode, checks: Sequence[Record]) -> bytes:
    """The notebook with its records, and nothing that differs between two runs or machines."""
    from nbconvert.preprocessors import CoalesceStreamsPreprocessor

    notebook.metadata = {
        "kernelspec": _KERNEL,
        "language_info": {"name": "python"},
        "rmtlib": {"checks": [_filled(asdict(record)) for record in checks]},
    }
    for cell in notebook.cells:
        cell.metadata = _filled({key: cell.metadata.get(key) for key in _KEPT})
        if "hide-input" in cell.metadata.get("tags", []):  # the book's word for JupyterLab's
            cell.metadata["jupyter"] = {"source_hidden": True}
    executed = [cell for cell in notebook.cells if cell.get("execution_count")]
    for count, cell in enumerate(executed, start=1):
        CoalesceStreamsPreprocessor().preprocess_cell(cell, {}, count)  # timing splits the text
        for counted in (cell, *cell.outputs):
            if "execution_count" in counted:
                counted.execution_count = count
    return (nbformat.v4.writes(notebook) + "\n").encode()


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
