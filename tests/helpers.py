import json
from pathlib import Path

ROOT = Path(__file__).parent.parent


def reference(name):
    """The rows of one file of reference values."""
    return json.loads((ROOT / "tests" / "reference" / f"{name}.json").read_text("utf-8"))
