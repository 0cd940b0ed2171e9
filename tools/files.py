"""Replace committed files: all of them or none, and pictures only if they look different."""

import io
from collections.abc import Mapping
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter

UNSEEN = 24  # of 255: what antialiasing may add to a colour

Changes = Mapping[Path, bytes | None]  # None removes the file


def replace_all(changes: Changes) -> None:
    """Make every change. After an error or an interruption, put back what was there."""
    before: dict[Path, bytes | None] = {}
    try:
        for path, content in changes.items():
            before[path] = _content(path)
            _replace(path, content)
    except BaseException:
        for path, content in before.items():
            _replace(path, content)
        raise


def look_alike(first: bytes, second: bytes) -> bool:
    """Whether each colour in either picture is found within a pixel of its place in the other."""
    if first == second:
        return True
    try:
        a, b = (Image.open(io.BytesIO(png)).convert("RGB") for png in (first, second))
    except OSError:  # a damaged file, or a PDF, looks like nothing
        return False
    return a.size == b.size and max(_excess(a, b), _excess(b, a)) <= UNSEEN


def _excess(picture: Image.Image, other: Image.Image) -> int:
    lighter = ImageChops.subtract(picture, other.filter(ImageFilter.MaxFilter(3)))
    darker = ImageChops.subtract(other.filter(ImageFilter.MinFilter(3)), picture)
    return max(lighter.tobytes() + darker.tobytes())


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _replace(path: Path, content: bytes | None) -> None:
    if content == _content(path):
        return
    if content is None:
        path.unlink()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        try:  # in one step, so that nobody sees half a file
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
