"""Checks: compare, print digits for nbval to pin, and record the outcome for the report."""

import copy
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..laws.base import Law
from ..validation import Seed
from . import judge
from ._format import ROUNDING, exact, margin, plain, show, two_numbers, two_objects, worst_pair
from ._records import FAILS, HOLDS, INCONCLUSIVE, OUTSIDE, Record
from .grades import Grade
from .judge import values_of
from .statements import CLAIMS, NOT_CHECKABLE


class CheckFailed(AssertionError):
    """A measured value did not agree with the prediction, or there is no verdict to give."""

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows: the library's frames would tell a reader nothing."""
        return [f"CheckFailed: {self}"]


class Marks(TypedDict, total=False):
    """What any check can tell the report.

    Attributes
    ----------
    grade : Overclaim, Gap, Erratum, Misprint or Note
        What the check shows about the printed text.
    key : bool
        Whether this check carries its statement's verdict, and so stands in its row.
    displays : str
        The paper's numbered displays that it tests, as in ``"3.6 3.7"``.
    """

    grade: Grade
    key: bool
    displays: str


class Judging(Marks, total=False):
    """How `Checks.spectrum`, `Checks.density` and `Checks.limit` draw, besides their `Marks`.

    Attributes
    ----------
    sizes : dict
        The notebook's size parameters by name. Not needed for ready draws.
    rng : int or Generator
        The seed of the draws. By default it is 0.
    draws : int
        How many to make at the given sizes: by default 3 spectra, or 8 draws of numbers.
    advice : str
        What to change if the check is inconclusive; by default, to raise `sizes`.
    """

    sizes: judge.Sizes
    rng: Seed
    draws: int
    advice: str


class Checks:
    """The checks of one statement of the paper, or of one extension of ours.

    `close`, `differs`, `below`, `above` and `equal` are for values without noise, and
    `spectrum`, `density`, `limit` and `mean` for random ones. Each prints its outcome. NaN fails.
    A failure raises `CheckFailed` at once, unless the checks come from `Verdict.on`.

    Parameters
    ----------
    statement : str
        A name such as ``"Lemma 3.6"``, or any title for an extension.
    extension : bool
        Whether the claim is ours and not the paper's.

    Examples
    --------
    >>> Checks("Lemma 5.2").equal("trees with 3 edges", 1 + 3 + 1, 5)
    ✓ trees with 3 edges: measured 5, predicted 5.
    """

    def __init__(self, statement: str, *, extension: bool = False) -> None:
        if not extension and (statement not in CLAIMS or statement in NOT_CHECKABLE):
            raise ValueError(
                f"statement = {statement!r} is not a checkable statement of the paper: "
                "use a name such as 'Lemma 3.6', or pass extension=True"
            )
        self.statement, self.extension = statement, extension
        self._withheld: dict[str, Any] = {}
        self._collect: Callable[[Record], None] | None = None

    def given(self, condition: Any, hypothesis: str, *, on_purpose: bool = False) -> Self:
        """These checks under a hypothesis: without it they are outside the hypotheses.

        Parameters
        ----------
        condition : bool
            Whether the hypothesis is met.
        hypothesis : str
            The hypothesis, in words.
        on_purpose : bool
            Whether the notebook breaks it at its committed parameters, to show what happens.

        Returns
        -------
        Checks
            A copy that carries the hypothesis.
        """
        if condition or self._withheld.get("withheld") == OUTSIDE:
            return self
        return self._withholding(withheld=OUTSIDE, reason=hypothesis, on_purpose=on_purpose)

    def needs(self, condition: Any, advice: str) -> Self:
        """These checks where they can tell: elsewhere they are inconclusive.

        Parameters
        ----------
        condition : bool
            Whether the parameters can resolve the claim, as known before any measurement.
        advice : str
            Which parameter to change, and which way.

        Returns
        -------
        Checks
            A copy that carries the advice.
        """
        if condition or self._withheld:
            return self
        return self._withholding(withheld=INCONCLUSIVE, reason=advice)

    def close(
        self,
        claim: str,
        measured: ArrayLike,
        predicted: ArrayLike,
        *,
        rtol: float = 0,
        atol: float = 0,
        **marks: Unpack[Marks],
    ) -> None:
        """Hold if ``|measured − predicted| ≤ atol + rtol·|predicted|`` in every entry.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measured : array_like
            The values that were computed.
        predicted : array_like
            What the claim says that they are.
        rtol : float
            The gap that is allowed, as a fraction of the prediction.
        atol : float
            A gap that is allowed besides. This or `rtol` must be above 0.
        **marks
            See `Marks`.
        """
        a, b, allowed, excess = _compare(measured, predicted, rtol, atol)
        passed = np.all(excess <= 0)
        floor = atol if passed and atol <= ROUNDING else 0
        details = f"measured {show(a, floor)}, predicted {show(b)} (within {margin(rtol, atol)})"
        self._record(claim, passed, marks, two_numbers(a, b, allowed, floor), details)

    def differs(
        self,
        claim: str,
        measured: ArrayLike,
        wrong: ArrayLike,
        *,
        rtol: float = 0,
        atol: float = 0,
        **marks: Unpack[Marks],
    ) -> None:
        """Hold if some entry is farther from `wrong` than `close` would allow.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measured : array_like
            The values that were computed.
        wrong : array_like
            The value to reject.
        rtol : float
            The gap that must be exceeded, as a fraction of `wrong`.
        atol : float
            A gap that is added to it. This or `rtol` must be above 0.
        **marks
            See `Marks`.
        """
        a, b, allowed, excess = _compare(measured, wrong, rtol, atol)
        summary = "measured {}, which must differ from {}".format(*worst_pair(a, b, allowed))
        details = f"measured {show(a)}, predicted not {show(b)} (off by over {margin(rtol, atol)})"
        self._record(claim, np.max(excess) > 0, marks, summary, details)

    def below(self, claim: str, measured: ArrayLike, bound: float, **marks: Unpack[Marks]) -> None:
        """Hold if every entry is below `bound`.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measured : array_like
            The values that were computed.
        bound : float
            The bound that the claim gives. A value equal to it fails.
        **marks
            See `Marks`.
        """
        worst = values_of(measured).max()
        shown = show(worst, bound if worst < bound <= ROUNDING else 0)
        summary = f"measured {shown}, which must be below {show(bound, digits=3)}"
        self._record(claim, worst < bound, marks, summary)

    def above(self, claim: str, measured: ArrayLike, bound: float, **marks: Unpack[Marks]) -> None:
        """Hold if every entry is above `bound`.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measured : array_like
            The values that were computed.
        bound : float
            The bound that the claim gives. A value equal to it fails.
        **marks
            See `Marks`.
        """
        worst = values_of(measured).min()
        summary = f"measured {show(worst)}, which must be above {show(bound, digits=3)}"
        self._record(claim, worst > bound, marks, summary)

    def equal(self, claim: str, measured: Any, predicted: Any, **marks: Unpack[Marks]) -> None:
        """Hold if two exact objects are equal.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measured : object
            What was computed: an integer, a fraction, a formula, or a list of them.
        predicted : object
            What the claim says that it is.
        **marks
            See `Marks`.
        """
        a, b = plain(measured), plain(predicted)
        details = f"measured {exact(a)}, predicted {exact(b)} (exactly)"
        self._record(claim, a == b, marks, two_objects(a, b), details)

    def spectrum(
        self,
        claim: str,
        model: Any,
        law: Law,
        *,
        rivals: Mapping[str, Law] | None = None,
        **options: Unpack[Judging],
    ) -> None:
        """Judge whether spectra tend to a law, as `rmtlib.replication.judge` describes.

        The law's density, which `plot_spectrum` draws, is held to the same draws: the check fails
        unless it is the slope of the distribution function that they are compared with.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        model : Model, callable or array
            ``model(scale, seed)`` gives one spectrum with every size multiplied by `scale`.
            Ready draws, one a row, have no size to vary, so they hold or are inconclusive.
        law : Law
            The limit that the claim gives.
        rivals : dict
            Wrong laws to reject, by name, besides `law` stretched by half.
        **options
            See `Judging`.
        """
        self._judge(claim, partial(judge.spectrum, law, rivals or {}), model, **options)

    def density(
        self,
        claim: str,
        model: Any,
        x: ArrayLike,
        y: ArrayLike,
        *,
        per_decade: bool = False,
        **options: Unpack[Judging],
    ) -> None:
        """Judge a density that a notebook drew itself, by the rule of `spectrum`.

        The area under the curve, from its start to each of its points, is compared with the
        fraction of the eigenvalues there. The rival is the curve at 1.5 times its height.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        model : Model, callable or array
            The source of the spectra, as for `spectrum`.
        x : array_like
            The ascending points that were drawn. They must start above any atom.
        y : array_like
            The heights that were drawn, which straight lines join.
        per_decade : bool
            Whether `y` is the mass for each factor of ten, as on a logarithmic axis.
        **options
            See `Judging`.
        """
        judged = partial(judge.density, values_of(x), values_of(y), per_decade)
        self._judge(claim, judged, model, **options)

    def limit(
        self,
        claim: str,
        measure: Callable[[float, int], ArrayLike] | ArrayLike,
        predicted: ArrayLike,
        *,
        rtol: float = 0,
        atol: float = 0,
        rivals: Mapping[str, ArrayLike] | None = None,
        **options: Unpack[Judging],
    ) -> None:
        """Judge whether random numbers tend to a limit, by the rule of `spectrum`.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        measure : callable or array
            ``measure(scale, seed)`` gives one draw with every size multiplied by `scale`.
            Ready draws, one a row, have no size to vary, so they hold or are inconclusive.
        predicted : array_like
            The limit.
        rtol : float
            The largest error that can hold, as a fraction of the prediction.
        atol : float
            An error that is allowed besides. A prediction that the test cannot tell from one a
            tenth away never holds.
        rivals : dict
            Wrong limits to reject, by name.
        **options
            See `Judging`.
        """
        _require_tolerance(rtol, atol)
        others = {name: values_of(value) for name, value in (rivals or {}).items()}
        judged = partial(judge.limit, values_of(predicted), others, rtol, atol)
        options.setdefault("draws", 8)
        self._judge(claim, judged, measure, **options)

    def mean(
        self,
        claim: str,
        samples: ArrayLike,
        exact: ArrayLike,
        *,
        rival: ArrayLike,
        advice: str = "raise draws",
        deviation: ArrayLike = 0,
        **marks: Unpack[Marks],
    ) -> None:
        """Judge the mean of independent draws against their exact expectation.

        It fails past Student's bound for a chance of one in a million.

        Parameters
        ----------
        claim : str
            What is checked, in words.
        samples : array_like
            The draws, along the first axis.
        exact : array_like
            Their expectation, at the same size.
        rival : array_like
            A wrong value. If the draws cannot reject it, the check is inconclusive.
        advice : str
            What to change in that case.
        deviation : array_like
            The exact standard deviation of one draw. Under heavy tails the sample's is too low.
        **marks
            See `Marks`.
        """
        finding = judge.mean(*map(values_of, (samples, exact, rival, deviation)))
        self._report(claim, finding, advice, marks)

    def _judge(
        self,
        claim: str,
        judged: Callable[[judge.Draws], judge.Finding],
        source: Any,
        sizes: judge.Sizes | None = None,
        rng: Seed = 0,
        draws: int = 3,
        advice: str = "",
        **marks: Unpack[Marks],
    ) -> None:
        """Hand the draws of `source` to a judge, and report what it finds."""
        # Larger draws cannot change an outcome that is withheld, so they are not made.
        largest = max(map(np.max, sizes.values())) if sizes and not self._withheld else np.inf
        scales = [scale for scale in (2, 4) if scale * largest <= judge.LARGEST]
        sample = judge.Draws(source, draws, rng, scales)
        if not (sizes or (sample.ready and advice)):
            raise ValueError(
                'name the size parameters, as in sizes={"n0": n0}; for ready draws, give advice='
            )
        try:
            finding = judged(sample)
        except OverflowError:  # A narrow network can blow up where a wide one would not.
            finding = judge.Finding(INCONCLUSIVE, "nothing was measured", "", "a draw overflowed")
        self._report(claim, finding, advice or judge.advice(sizes or {}), marks)

    def _withholding(self, **fields: Any) -> Self:
        checks = copy.copy(self)
        checks._withheld = fields
        return checks

    def _record(
        self, claim: str, passed: Any, marks: Marks, summary: str, details: str = ""
    ) -> None:
        """Report a check without noise, which is never in doubt."""
        self._report(claim, judge.Finding(HOLDS if passed else FAILS, summary, details), "", marks)

    def _report(self, claim: str, found: judge.Finding, advice: str, marks: Marks) -> None:
        if unknown := set(marks) - set(Marks.__annotations__):
            raise TypeError(f"a check takes no argument {', '.join(sorted(unknown))}")
        grade = marks.get("grade")
        checks = self.needs(found.outcome != INCONCLUSIVE, f"{found.doubt}; {advice}")
        record = Record(
            self.statement,
            claim,
            found.summary,
            found.details,
            passed=found.outcome == HOLDS,
            extension=self.extension,
            grade=grade.kind if grade else "",
            finding=str(grade or ""),
            key=bool(marks.get("key")),
            displays=marks.get("displays", ""),
            distance=found.distance and round(found.distance, 4),
            **checks._withheld,
        )
        record.log()
        if self._collect:
            self._collect(record)
        elif not (record.passed or record.withheld):
            raise CheckFailed(record.complaint())
        print(record.printed())


def _require_tolerance(rtol: float, atol: float) -> None:
    if not (0 <= rtol < np.inf and 0 <= atol < np.inf and rtol + atol > 0):
        raise ValueError(f"give a finite rtol or atol above 0, not rtol={rtol}, atol={atol}")


def _compare(measured: Any, predicted: Any, rtol: float, atol: float) -> tuple[Any, ...]:
    """Both sides, in one shape, the gap allowed in each entry, and by how much it is exceeded."""
    _require_tolerance(rtol, atol)
    a, b = np.broadcast_arrays(values_of(measured), values_of(predicted))
    with np.errstate(invalid="ignore"):
        allowed = atol + rtol * abs(b)
        return a, b, allowed, abs(a - b) - allowed
