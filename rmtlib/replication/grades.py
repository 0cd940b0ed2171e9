"""What a check shows about the printed text. A statement gets the worst grade of its checks."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

from ..validation import one_of

SUPPORTS = {"proved": "proved", "exact": "checked exactly", "simulated": "only simulated"}


@dataclass(frozen=True)
class Grade:
    """A finding about the printed text.

    Parameters
    ----------
    text : str
        The finding, in a sentence.
    """

    text: str
    kind: ClassVar[str]

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


class Note(Grade):
    """Something that a reader should know, which corrects nothing.

    Parameters
    ----------
    text : str
        The remark.
    """

    kind = "Note"


class Misprint(Grade):
    """A typo, or a convention that the text leaves unsaid.

    Parameters
    ----------
    text : str
        The reading that works.
    """

    kind = "Typo"


class Erratum(Grade):
    """A slip with a routine fix: a step or a formula that must be read differently.

    Parameters
    ----------
    text : str
        The reading that works.
    """

    kind = "Local erratum"


@dataclass(frozen=True)
class Gap(Grade):
    """A step that a printed proof needs and does not supply, although the result appears true.

    Reading finds a gap; no computation can. The check that carries this grade tests the result.

    Parameters
    ----------
    text : str
        What is missing.
    repair : str
        How to mend it, or that we know no way.
    """

    _: KW_ONLY
    repair: str
    kind = "Gap found by reading"

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}\nRepair: {self.repair}"


@dataclass(frozen=True)
class Overclaim(Grade):
    """A statement that claims too much: a counterexample meets its printed hypotheses.

    Parameters
    ----------
    text : str
        What is false, and the counterexample.
    repair : str
        A statement that survives.
    support : {"proved", "exact", "simulated"}
        What stands behind the repair: a proof, exact computation of cases, or simulation alone.
    """

    _: KW_ONLY
    repair: str
    support: str
    kind = "Changes a claim"

    def __post_init__(self) -> None:
        one_of("support", self.support, SUPPORTS)

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}\nRepair ({SUPPORTS[self.support]}): {self.repair}"
