"""The notebooks as files: finding them, their parameters and records, their stored form."""

import ast
import difflib
import os
import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from .._records import SIGNS, Record

_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_FOLDED = {"source_hidden": True, "outputs_hidden": True}


def find(root: Path, names: Sequence[str] = ()) -> list[Path]:
    """The notebooks that `names` stand for; all of them if there is no name."""
    paths = sorted((root / "notebooks").rglob("*.ipynb"))
    paths = [path for path in paths if ".ipynb_checkpoints" not in path.parts]
    if not paths:
        raise ValueError(f"there is no notebook under {root / 'notebooks'}")
    return list(dict.fromkeys(_one(paths, name) for name in names)) or paths


def _one(paths: list[Path], name: str) -> Path:
    """A name is a file's stem, or its first words: lemma_3_1 is not lemma_3_10."""
    stem = Path(name).name.lower().removesuffix(".ipynb")
    matches = [path for path in paths if path.stem == stem]
    matches = matches or [path for path in paths if path.stem.startswith(f"{stem}_")]
    if len(matches) == 1:
        return matches[0]
    stems = [path.stem for path in matches or paths]
    near = stems if matches else difflib.get_close_matches(stem, stems, cutoff=0.5) or stems
    raise ValueError(
        f"NB={name} matches {len(matches) or 'no'} notebooks: use one of {', '.join(near)}"
    )


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def reading_order(root: Path) -> list[Path]:
    """The chain from the index: each notebook's successor is the first link under its "Next"."""
    chain = [find(root, ["index"])[0].resolve()]
    while True:
        ending = read(chain[-1]).cells[-1].source
        link = re.search(r"## Next\n.*?\]\(([^)#]+)", ending, re.DOTALL)
        if not link:
            raise ValueError(f'{chain[-1].name} must end with "## Next" and a link')
        following = (chain[-1].parent / link[1]).resolve()
        if following in chain:
            return chain
        chain.append(following)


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
    return [Record(**fields) for fields in notebook.metadata.get("rmtlib", {}).get("checks", [])]


def printed(cell: NotebookNode) -> str:
    """What a cell wrote to its streams."""
    return "".join(out.text for out in cell.get("outputs", []) if out.output_type == "stream")


def with_sections(notebook: NotebookNode, checks: Sequence[Record]) -> list[Record]:
    """The records of a run, each with the heading under which its line was printed."""
    heading, sections = "", []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)][-1]
        signs = [line[:2] for line in printed(cell).splitlines()]
        sections += [heading] * sum(signs.count(f"{sign} ") for sign in SIGNS.values())
    sections += [""] * len(checks)  # A dead kernel may have recorded more than it printed.
    return [replace(check, section=name) for check, name in zip(checks, sections, strict=False)]


def stored_form(notebook: NotebookNode, checks: Sequence[Record]) -> bytes:
    """The notebook with its records, and nothing that differs between two runs or machines."""
    notebook.metadata = nbformat.from_dict(
        {
            "kernelspec": _KERNEL,
            "language_info": {"name": "python"},
            "rmtlib": {"checks": [_without_defaults(record) for record in checks]},
        }
    )
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        cell.metadata = {"tags": tags} if tags else {}
        if "solution" in tags:
            cell.metadata["jupyter"] = _FOLDED
        if cell.cell_type == "code":
            cell.outputs = _merge_streams(cell.outputs)
    return (nbformat.writes(notebook) + "\n").encode()


def _without_defaults(record: Record) -> dict[str, Any]:
    fields = asdict(record).items()
    return {name: value for name, value in fields if value != getattr(Record, name, None)}


def _merge_streams(outputs: list[NotebookNode]) -> list[NotebookNode]:
    merged: list[NotebookNode] = []
    for output in outputs:
        if merged and output.output_type == "stream" and merged[-1].get("name") == output.name:
            merged[-1].text += output.text
        else:
            merged.append(output)
    return merged


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step, so that an interruption cannot leave half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
