import numpy as np
import pytest

from rmtlib.replication import ParameterError, expect


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: expect.whole(layers=0), "layers = 0 will not do: give a whole number, 1 or above"),
        (lambda: expect.whole(n0=1e3), "n0 = 1000.0 .* no decimal point"),
        (lambda: expect.whole(n0=True), "n0 = True"),
        (lambda: expect.whole(n0="5"), "n0 = '5'"),
        (lambda: expect.whole(q=27, most=26, why="26 letters"), r"from 1 to 26 \(26 letters\)"),
        (lambda: expect.whole(widths=[4, 0], each=True), r"widths = \[4, 0\] .* for each value"),
        (lambda: expect.whole(widths=4, each=True), "widths = 4 .* a list"),
        (lambda: expect.whole(q=(1, 2)), r"q = \(1, 2\) .* a whole number"),
        (lambda: expect.number(phi=0, above=0), "phi = 0 .* a finite number, above 0"),
        (lambda: expect.number(phi=np.nan), "phi = nan"),
        (lambda: expect.number(phi=np.inf, least=0), "phi = inf"),
        (lambda: expect.flag(center="False"), "center = 'False' .* True or False"),
        (lambda: expect.several(gammas=[]), r"gammas = \[\] .* 1 or more values"),
        (lambda: expect.activation(odd="tahn"), "odd = 'tahn' is not an activation.* tanh"),
        (lambda: expect.activation(odd=lambda x: 0 * x + 1), "odd.* is constant"),
        (lambda: expect.entries(data="normal?"), "data = .* gaussian"),
        (lambda: expect.file(path=3), "path = 3 .* in quotes"),
    ],
)
def test_a_refusal_names_the_parameter_and_what_would_work(call, message):
    with pytest.raises(ParameterError, match=message) as refusal:
        call()
    assert len(refusal.value._render_traceback_()) == 1


@pytest.mark.parametrize("value", [0.5, (0.5,), [0.5], np.array([0.5]), np.array(0.5)])
def test_one_value_serves_for_several(value):
    assert expect.several(gammas=value) == [0.5]


def test_the_librarys_refusal_takes_the_notebooks_names():
    with pytest.raises(ParameterError, match=r"k = 'x' will not do: invalid"), expect.blame(k="x"):
        int("x")


def test_an_upload_is_found_and_a_missing_file_names_the_folders(tmp_path, monkeypatch):
    here = tmp_path / "notebooks" / "beyond"
    here.mkdir(parents=True)
    monkeypatch.chdir(here)
    with pytest.raises(ParameterError) as refusal:
        expect.file(path="cancer.csv")
    assert f"in {here} or {here.parent}." in str(refusal.value)
    for folder in (here.parent, here):
        (folder / "cancer.csv").touch()
        assert expect.file(path="cancer.csv") == folder / "cancer.csv"
