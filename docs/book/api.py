"""The API pages: the names that we choose to publish, described by their docstrings."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from typing import Any

from rmtlib import Law

# Each page by its title: what it is for, and its names under the module to import them from.
PAGES = {
    "The model and its draws": (
        "Draw the paper's network, and measure how far a spectrum is from a law.",
        {
            "rmtlib": "Model ks_distance wasserstein_distance UnstableVarianceWarning",
            "rmtlib.sampling": "plain_eigenvalues gram_eigenvalues someone_is_watching",
            "rmtlib.entries": "EntryLaw entry_law",
        },
    ),
    "Activations": (
        "Find the numbers through which an activation enters a law, or make it a polynomial.",
        {
            "rmtlib": "thetas Thetas standardize hermite_truncation taylor_truncation",
            "rmtlib.integrals": "hermite_coefficients variance_slope gaussian_mean",
            "rmtlib.activations": "Activation resolve NAMED",
        },
    ),
    "Laws": (
        "Compute a limit law. Every law has the methods of `Law`.",
        {
            "rmtlib": "limit_law Law MarchenkoPastur PenningtonWorah DeepLaw quartic_roots",
            "rmtlib.laws": "Quartic",
        },
    ),
    "Ridge errors and outliers": (
        "Predict the errors of ridge regression, and the eigenvalues that leave the bulk.",
        {
            "rmtlib": "RidgeErrors follow_spike",
            "rmtlib.ridge": "predict_ridge fit_ridge",
            "rmtlib.outliers": "predict_outliers limit_outliers",
            "rmtlib.beyond": "Spike",
            "rmtlib.beyond.spike": "limit_spike",
        },
    ),
    "Networks and data": (
        "Get the spectrum of an ordinary network or of your own samples, and test it for chance.",
        {
            "rmtlib": """Network Layer DataModel DataLaw load_samples feature_eigenvalues compare
                Comparison tangent_law""",
            "rmtlib.beyond": "DrawnLaw NetworkLaw TangentLaw Kernel MAX_SAMPLES",
            "rmtlib.beyond.tables": "describe_table",
        },
    ),
    "Graphs and moments": (
        "Enumerate the graphs and matchings of the paper's proof, and compute moments exactly.",
        {
            "rmtlib": "admissible_graphs count_admissible limit_moment finite_moment",
            "rmtlib.combinatorics": """CoincidenceGraph coincidence_graphs set_partitions Matching
                pair_up contributing_matchings typical_matchings InducedGraph most_cycles GraphPair
                first_moment_variance""",
            "rmtlib.combinatorics.finite": "MAX_DEGREE",
        },
    ),
    "Plots": (
        "Draw a spectrum under its law, or a graph of the proof, in the project's style.",
        {
            "rmtlib": "plot_spectrum",
            "rmtlib.plots": """draw_graph draw_panels sketch sketch_cut sketch_niche
                sketch_recursion use_style save_figure""",
            "rmtlib.plots.layout": "require_legible MAX_DISCS",
            "rmtlib.plots.colors": "THEORY SIMULATION EXACT WRONG GUIDE OUTLIER entry shades",
        },
    ),
    "Checks": (
        "Check a claim in a notebook, grade what it shows, and refuse a bad parameter.",
        {
            "rmtlib.replication": """Verdict Checks CheckFailed scaled Note Misprint Erratum Gap
                Overclaim ParameterError""",
            "rmtlib.replication.checks": "Marks Judging",
            "rmtlib.replication.expect": """that whole number flag several activation entries file
                blame""",
            "rmtlib.replication.hypotheses": "is_bounded has_tame_derivatives has_light_tails",
        },
    ),
}


def chosen(title: str) -> Iterator[tuple[str, str, Any]]:
    """The module, the name and the object of each entry of one page."""
    for module, names in PAGES[title][1].items():
        for name in names.split():
            yield module, name, pkgutil.resolve_name(f"{module}:{name}")


def api_pages() -> dict[str, str]:
    """The reStructuredText of each page, by its name in the book."""
    pages = {}
    for title, (purpose, _) in PAGES.items():
        entries = (f".. currentmodule:: {m}\n\n{entry(m, name, x)}" for m, name, x in chosen(title))
        text = "\n\n".join([f"{title}\n{'=' * len(title)}", purpose, *entries])
        pages[f"api/{title.lower().replace(' ', '-')}"] = f"{text}\n"
    return pages


def entry(module: str, name: str, member: Any) -> str:
    if inspect.isclass(member):
        # The methods that the laws inherit stand once, under `Law`.
        inherits = not issubclass(member, Law | Exception | dict | tuple)
        return f".. autoclass:: {name}\n   :members:" + "\n   :inherited-members:" * inherits
    if callable(member):
        return f".. autofunction:: {name}"
    if isinstance(member, dict):
        return f".. data:: {name}\n\n   Its keys are {', '.join(f'`{key}`' for key in member)}."
    # A constant has no docstring, so we show the comment beside it.
    source = inspect.getsource(pkgutil.resolve_name(module))
    comment = "".join(re.findall(rf"^{name} = .*  # (.*)", source, re.MULTILINE))
    return f".. data:: {name}\n   :value: {member!r}\n\n   {comment}"
