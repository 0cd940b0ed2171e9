"""The faults that `make audit` plants: small edits that a careless author could make."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Fault:
    """Replace `right` by `wrong` in `file`; a check of `notebook` must then fail."""

    name: str
    notebook: str
    file: str
    right: str
    wrong: str

    def plant(self, library: Path) -> None:
        """Edit the copy of `rmtlib` at `library`."""
        path = library / self.file
        source = path.read_text("utf-8")
        if source.count(self.right) != 1:
            raise ValueError(f"to plant '{self.name}', {self.file} must hold {self.right!r} once")
        path.write_text(source.replace(self.right, self.wrong), "utf-8")


FAULTS = (
    Fault(
        "φ and ψ swapped",
        "figure_01",
        "laws/limit.py",
        "PenningtonWorah(theta.theta1, theta.theta2, phi, ratios[0])",
        "PenningtonWorah(theta.theta1, theta.theta2, ratios[0], phi)",
    ),
    Fault("θ₂ off by 10%", "theorem_2_3", "integrals.py", "theta1 * share", "0.9 * theta1 * share"),
    Fault("the atom dropped", "theorem_2_3", "laws/base.py", "return 1.0 - self._mass", "return 0"),
    Fault(
        "the wrong root of the quartic",
        "theorem_2_3",
        "laws/quartic.py",
        "G[:, 0] = physical",
        "G[:, 0] = G[:, 1]",
    ),
    Fault(
        "the wrong root of the quadratic",
        "section_1",
        "laws/marchenko_pastur.py",
        "self.scale + root",
        "self.scale - root",
    ),
    Fault("no centring", "remark_2_4", "model.py", "self.thetas.mean - self._mean", "0"),
    Fault(
        "the literal (2.9)",
        "theorem_2_6",
        "model.py",
        "H *= gain * self._first_factor",
        "H *= gain * self.sigma_x / self._root_mean_square",
    ),
    Fault(
        "a miscounted graph",
        "lemma_3_7",
        "combinatorics/graphs.py",
        "list(extend([0], [0]))",
        "list(extend([0], [0]))[: -1 if q == 3 else None]",
    ),
    Fault(
        "a wrong entry variance",
        "theorem_2_2",
        "entries.py",
        "rng.uniform(-math.sqrt(3), math.sqrt(3), shape)",
        "rng.uniform(-2, 2, shape)",
    ),
    Fault(
        "an entry variance off by 4%",
        "theorem_3_5",
        "entries.py",
        "rng.uniform(-math.sqrt(3), math.sqrt(3), shape)",
        "rng.uniform(-math.sqrt(3.12), math.sqrt(3.12), shape)",
    ),
)
