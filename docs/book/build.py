"""Gather the committed pages and notebooks, and build the book in build/book. Warnings fail it."""

import importlib
import inspect
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

import nbformat
from sphinx.cmd.build import main as sphinx

from rmtlib import Law
from rmtlib.replication._runner import notebooks, pages

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SOURCE, SITE = ROOT / "build" / "book-source", ROOT / "build" / "book"

# The notebook that opens each part of the reading order.
PARTS = {
    "index": "First steps",
    "figure_01_spectra": "The result",
    "proof_map": "The proof for one layer",
    "theorem_2_6_invariance": "Several layers",
    "depth": "Beyond the paper",
}
REPORT = ["docs/replication", "docs/checks"]
MODULES = [
    "rmtlib",
    "rmtlib.activations",
    "rmtlib.entries",
    "rmtlib.integrals",
    "rmtlib.sampling",
    "rmtlib.ridge",
    "rmtlib.laws",
    "rmtlib.combinatorics",
    "rmtlib.plots",
    "rmtlib.plots.colors",
    "rmtlib.replication",
    "rmtlib.replication.expect",
]


def main() -> int:
    for folder in (SOURCE, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "figures", SOURCE / "figures")
    for page in (ROOT / "docs").glob("*.md"):
        write(page.relative_to(ROOT), with_book_links(page.read_text("utf-8")))

    contents: dict[str, list[str]] = {}
    for path in notebooks.reading_order(ROOT):
        if path.stem in PARTS:
            part = contents[PARTS[path.stem]] = []
        part.append(path.relative_to(ROOT).with_suffix("").as_posix())
        write(path.relative_to(ROOT), for_the_book(path))

    readme = (ROOT / "README.md").read_text("utf-8")
    listed = re.findall(r"^\| \[.*?\]\((docs/[\w-]+)\.md\)", readme, re.MULTILINE)
    contents["The report"] = REPORT
    contents["Manual"] = [page for page in listed if page not in REPORT]
    contents["API reference"] = write_api()
    write(Path("index.md"), with_book_links(readme) + "".join(map(toctree, contents.items())))

    status = sphinx(["-q", "-W", "-c", str(HERE), "-d", f"{SOURCE}/.cache", str(SOURCE), str(SITE)])
    if status == 0:
        print("The book is build/book/index.html.")
    return status


def write(name: Path, text: str) -> None:
    notebooks.write_whole(SOURCE / name, text.encode())


def with_book_links(text: str) -> str:
    """Jupyter and Sphinx make a heading's anchor differently, and the README is the front page."""
    text = re.sub(r"(?<=\.ipynb#)[^)\s]+", lambda anchor: pages.slug(unquote(anchor[0])), text)
    return re.sub(r"(?<=/)README\.md(?=[)#])", "index.md", text)


def for_the_book(path: Path) -> str:
    notebook = notebooks.read(path)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = with_book_links(cell.source)
        elif "solution" in cell.metadata.get("tags", []):
            cell.metadata.tags = ["hide-cell"]
    notebook.metadata.language_info.pygments_lexer = "python"
    return nbformat.writes(notebook)


def write_api() -> list[str]:
    """A page for each public module. A name is described once, where it first appears."""
    seen: set[object] = set()
    for name in MODULES:
        module = importlib.import_module(name)
        lines = [name, "=" * len(name), "", f".. automodule:: {name}", ""]
        for attribute in getattr(module, "__all__", None) or own_names(module):
            member = getattr(module, attribute)
            if callable(member) and member not in seen:
                seen.add(member)
                if inspect.isclass(member):
                    lines += [f".. autoclass:: {attribute}", "   :members:", inherited(member), ""]
                else:
                    lines += [f".. autofunction:: {attribute}", ""]
        write(Path("api", f"{name}.rst"), "\n".join(lines))
    return [f"api/{name}" for name in MODULES]


def inherited(cls: type) -> str:
    """The option to show inherited methods. Those of the laws stand once, under `Law`."""
    return "" if issubclass(cls, Law | Exception | str | tuple) else "   :inherited-members:"


def own_names(module: object) -> Iterable[str]:
    for name, member in vars(module).items():
        if not name.startswith("_") and member.__doc__ and inspect.getmodule(member) is module:
            yield name


def toctree(part: tuple[str, list[str]]) -> str:
    caption, names = part
    return "\n".join(["\n```{toctree}", ":hidden:", f":caption: {caption}", "", *names, "```\n"])


if __name__ == "__main__":
    sys.exit(main())
