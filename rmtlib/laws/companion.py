"""Laws that borrow the bulks of another law: the companion law, and the base of shifted laws."""

from dataclasses import dataclass
from functools import cached_property

from ..validation import EPS, Complexes, Floats
from .base import Law


class SameBulks(Law):
    """A law whose bulks are those of `_source`, with their mass multiplied by `_weight`."""

    _source: Law
    _weight: float

    def _copy_bulks(self, source: Law, weight: float, atom_at: float, ratio: float) -> None:
        """Build the law from one whose atom is at 0, moving everything up by `atom_at`."""
        mass = weight * source._mass
        self._set(
            _source=source,
            _weight=weight,
            _mass=1.0 if mass > 1 - 8 * EPS else mass,  # rounding must not leave an atom
            _edges=source._edges,
            _gap_tails=weight * source._tails[1:-1],
            _resolution=weight * source._resolution,
            _max_order=source._max_order,
            intervals=tuple((atom_at + low, atom_at + high) for low, high in source.intervals),
            atom_at=atom_at,
            ratio=ratio,
            method=source.method,
            label=source.label,
        )

    def _pdf(self, x: Floats) -> Floats:
        return self._weight * self._source._pdf(x)

    def _tail(self, x: Floats) -> Floats:
        return self._weight * self._source._tail(x)

    def _stieltjes(self, z: Complexes) -> Complexes:
        return self._weight * self._source._stieltjes(z)

    def _moment(self, q: int) -> float:
        return self._weight * self._source._moment(q)


@dataclass(frozen=True, repr=False)
class Companion(SameBulks):
    """The law of ``Y*Y/m``, given that of ``YY*/m``: the same bulks, weighted by the shape of Y.

    Parameters
    ----------
    law : Law
        The law of ``YY*/m``. `Law.companion` is the way to build this one.
    """

    law: Law

    def __post_init__(self) -> None:
        self._copy_bulks(self.law, weight=self.law.ratio, atom_at=0.0, ratio=1 / self.law.ratio)

    def __repr__(self) -> str:
        return f"{self.law!r}.companion()"

    def companion(self) -> Law:
        """The law of ``YY*/m`` again."""
        return self.law

    @cached_property
    def _population_var(self) -> float:
        # With c the source's ratio, every moment is multiplied by c, and the ratio becomes 1/c.
        # Then var = ratio·(mean² + V) holds for both laws if V is multiplied by c³.
        return self.law.ratio**3 * self.law._population_var
