"""`name=value` overrides, checked against a notebook's defaults. Text is never evaluated."""

import ast
import difflib
import json
import math
import re
from typing import Any

_PAIR = re.compile(r"""\s*(\w+)\s*=("[^"]*"|'[^']*'|.*?)(?=\s+\w+\s*=|\s*\Z)""", re.DOTALL)
_QUOTED = re.compile(r""" "[^"]*" | '[^']*' """, re.VERBOSE)
_WORDS = {"true": True, "false": False, "none": None}
_KINDS = {bool: "true or false", int: "a whole number", float: "a finite number", str: "text"}


def parse(text: str, defaults: dict[str, Any]) -> dict[str, Any]:
    """The values that `text` gives, each of the type of the default that it replaces."""
    # Each pair reaches to the next one or to the end, so only the start can be left unmatched.
    if text.strip() and not _PAIR.match(text):
        raise ValueError(f'cannot read {text!r}: write P="name=value name=value"')
    values = {}
    for name, value in _PAIR.findall(text):
        if name not in defaults:
            near = difflib.get_close_matches(name.lower(), defaults, n=1)
            hint = f" (did you mean {near[0]}?)" if near else ""
            raise ValueError(
                f"there is no parameter {name}{hint}; this notebook takes {', '.join(defaults)}"
            )
        if name in values:
            raise ValueError(f"{name} is given twice")
        try:
            values[name] = _read(value, defaults[name])
        except TypeError:
            kind = _KINDS.get(type(defaults[name]), "a value")
            raise ValueError(
                f"{name}={value} will not do: give {kind}, like the default {defaults[name]!r}"
            ) from None
    return values


def _read(text: str, default: Any) -> Any:
    """The value that `text` spells, in the type of `default`, or TypeError."""
    text = text.strip()
    if not text:
        raise TypeError
    if _QUOTED.fullmatch(text):
        text = text[1:-1]
        if default is None or default in ((), []):
            return text
    if isinstance(default, str):
        return text
    try:
        value = _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
        json.dumps(value)  # what papermill cannot pass on, such as 1j, stays text
    except (ValueError, SyntaxError, TypeError):
        if not isinstance(default, tuple | list):
            return _conform(text, default)
        # Bare words, as in activations=tanh,relu
        items = text.strip("[]()").strip(", ").split(",")
        value = tuple(_read(item, default[0] if default else None) for item in items)
    return _conform(value, default)


def _conform(value: Any, default: Any) -> Any:
    """`value` in the type of `default`, or TypeError."""
    if isinstance(value, float) and not math.isfinite(value):
        raise TypeError
    if default in ((), []) and (value is None or isinstance(value, list)):
        return default if value is None else value  # "not given", or as typed
    if isinstance(default, tuple | list):
        items = value if isinstance(value, tuple | list) else [value]
        like = default[0] if len({type(item) for item in default}) == 1 else None
        return type(default)(_conform(item, like) for item in items)
    if default is None or type(value) is type(default):
        return value
    if {type(value), type(default)} == {int, float} and type(default)(value) == value:
        return type(default)(value)
    raise TypeError
