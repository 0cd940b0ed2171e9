"""The paper's numbered displays. A check claims one with `displays=`; the rest are listed here."""

_PER_SECTION = {1: 2, 2: 9, 3: 20, 4: 6, 5: 9}
DISPLAYS = [f"{s}.{n}" for s, count in _PER_SECTION.items() for n in range(1, count + 1)]

_DEFINITIONS: dict[str, str] = {}

_UNCHECKED: dict[str, str] = {}

WITHOUT_CHECK = {
    **{number: f"A definition: {what}." for number, what in _DEFINITIONS.items()},
    **{number: f"Not checked: {why}." for number, why in _UNCHECKED.items()},
}
