"""The Make targets, on a small project with the real Makefile and the real library."""

import ast
import os
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from helpers import ROOT
from nbformat.v4 import new_code_cell, new_notebook

from rmtlib.replication import audit, notebooks
from rmtlib.replication.faults import FAULTS, Fault

FIGURE = "import matplotlib.pyplot as plt\nfrom rmtlib.plots import save_figure\n"
FIGURE += "save_figure(plt.figure(figsize=(1, 1)))\nplt.close()"


def add_notebook(project, stem, parameters, *cells):
    first = new_code_cell(parameters, metadata={"tags": ["parameters"]})
    code = ["from rmtlib.replication import Checks", *cells]
    notebook = new_notebook(cells=[first, *map(new_code_cell, code)])
    path = project / "notebooks" / f"{stem}.ipynb"
    notebooks.write_whole(path, notebooks.stored_form(notebook, []))
    return path


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "a {project}"
    folder.mkdir()
    shutil.copy(ROOT / "Makefile", folder)
    (folder / "rmtlib").symlink_to(ROOT / "rmtlib")
    return folder


def start(project, *arguments, cwd=None):
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    command = ["make", "-s", "-C", project, f'PY="{sys.executable}"', "SETUP=", *arguments]
    return subprocess.Popen(
        command,
        env=env | {"PWD": str(cwd or project)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def make(project, *arguments, cwd=None):
    process = start(project, *arguments, cwd=cwd)
    output = process.communicate(timeout=300)[0]
    return process.returncode, output


def tracked(project):
    paths = [p for name in ("notebooks", "figures", "docs") for p in (project / name).rglob("*")]
    return {path.relative_to(project).as_posix(): path.read_bytes() for path in paths}


def test_accept_then_replicate_then_a_failure(project):
    check = "Checks('Lemma 3.6').close('the weight', x, 2, atol=0.1)"
    path = add_notebook(project, "lemma_3_6_cycle", "x = 2.0", FIGURE, check)
    add_notebook(project, "lemma_3_7_tree", "", "Checks('Lemma 3.7').equal('a count', 3, 3)")
    notebooks.write_whole(project / "figures" / "lemma_3_6_cycle-stale.png", b"")

    assert make(project, "accept")[0] == 0
    accepted = tracked(project)
    assert sorted(accepted) == [
        "docs/replication.md",
        "figures/lemma_3_6_cycle.png",
        "notebooks/lemma_3_6_cycle.ipynb",
        "notebooks/lemma_3_7_tree.ipynb",
    ]

    (project / "figures" / "lemma_3_6_cycle.png").unlink()
    status, output = make(project, "replicate")
    assert (status, tracked(project)) == (0, accepted), output
    assert (project / "build/replication.md").read_bytes() == accepted["docs/replication.md"]
    assert (project / "build/notebooks" / path.name).read_bytes() == path.read_bytes()

    path.write_text(path.read_text("utf-8").replace("x = 2.0", "x = 2.5"), "utf-8")
    before = tracked(project)
    status, output = make(project, "replicate")
    assert status != 0
    assert (
        "lemma_3_6_cycle: CheckFailed: Lemma 3.6: the weight: measured 2.5, predicted 2" in output
    )
    lines = {" ".join(line.split()) for line in output.splitlines()}
    assert {"Lemma 3.6 1 FAILS", "Lemma 3.7 1 holds"} <= lines
    assert make(project, "accept")[0] != 0
    assert tracked(project) == before


def test_validate_fails_on_an_output_that_changed(project):
    path = add_notebook(project, "index", "", "print(1 + 1)")
    notebook = notebooks.read(path)
    notebook.cells[-1].execution_count = 3
    notebook.cells[-1].outputs = [nbformat.v4.new_output("stream", text="3\n")]
    nbformat.write(notebook, path)
    status, output = make(project, "validate", "NB=index")
    assert status != 0
    assert "1 failed" in output


def test_run_passes_text_as_text_and_reads_paths_where_the_user_stands(project, tmp_path):
    name = "Léa's `date` $(x) $HOME; {a}.csv"
    (tmp_path / name).write_text("42")
    (tmp_path / "mine.py").write_text("value = 7")
    cell = "import mine\nprint(repr(widths), open(path).read(), mine.value)"
    add_notebook(project, "your_data", "path = None\nwidths = (1, 2)", FIGURE, cell)
    before = tracked(project)
    status, output = make(project, "run", "NB=your_data", f"P=path={name} widths=3,4", cwd=tmp_path)
    assert status == 0, output
    assert "(3, 4) 42 7" in output
    made = sorted(path.name for path in (project / "build" / "custom").iterdir())
    assert made == ["your_data.ipynb", "your_data.pdf", "your_data.png"]
    assert tracked(project) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "name one notebook"),
        (["run", "NB=lemma"], "matches 2 notebooks: use one of lemma_3_10_b, lemma_3_1_a"),
        (["run", "NB=lemma_3_1", "P=sed=1"], "did you mean seed"),
        (["validate", "NB=lema_3_10"], "matches no notebooks"),
        (["accept", "P=seed=1"], "P= is for make run"),
    ],
)
def test_mistakes_are_refused(project, arguments, message):
    add_notebook(project, "lemma_3_1_a", "seed = 0")
    add_notebook(project, "lemma_3_10_b", "seed = 0")
    status, output = make(project, *arguments)
    assert status != 0
    assert message in output
    assert not (project / "build").exists()


def test_a_dead_kernel_is_a_failure_and_the_others_still_run(project):
    add_notebook(project, "dies", "", "import os\nos._exit(1)")
    add_notebook(project, "lives", "", "Checks('Lemma 3.7').equal('a count', 3, 3)")
    status, output = make(project, "accept")
    assert status != 0
    assert "FAILED dies: DeadKernelError" in output
    assert "1 checks pass" in output


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("target", "number"),
    [("replicate", signal.SIGINT), ("validate", signal.SIGTERM), ("accept", signal.SIGKILL)],
)
def test_an_interrupted_run_leaves_no_process_and_no_partial_file(project, target, number):
    flag = project / "running"
    cell = f"import time\nopen({str(flag)!r}, 'w').close()\ntime.sleep(600)"
    add_notebook(project, "slow", "", FIGURE, cell)
    before = tracked(project)
    with start(project, target) as process:
        wait_for(flag.exists)
        family = psutil.Process(process.pid).children(recursive=True)
        assert any("ipykernel_launcher" in member.cmdline() for member in family)
        os.killpg(process.pid, number)
        assert process.wait(timeout=120) != 0
        wait_for(lambda: not any(map(alive, family)))
    assert tracked(project) == before


def test_the_audit_counts_only_faults_that_a_check_catches(project, capsys):
    cell = "Checks('Lemma 3.7').close('θ₁', rmtlib.thetas('sin').theta1, 0.43, atol=0.01)"
    add_notebook(project, "sine", "", "import rmtlib", cell)
    caught, crash = (
        Fault(wrong, "sine", "activations.py", "np.sin,", wrong) for wrong in ("np.cos,", "oops,")
    )
    assert not audit.faults_are_caught(project, [caught, crash])
    output = capsys.readouterr().out
    assert "caught: np.cos" in output
    assert "MISSED: oops" in output


def test_the_audit_counts_every_failure_over_other_seeds(project, capsys, monkeypatch):
    monkeypatch.setattr(audit, "SEEDS", 2)
    cells = [f"Checks('Lemma 3.7').below('{claim}', seed, 1.5)" for claim in "ab"]
    assert not audit.seeds_pass([add_notebook(project, "lucky", "seed = 0", *cells)])
    assert "2 of 4 checks failed" in capsys.readouterr().out


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_audits_faults_still_apply(fault, tmp_path):
    library = shutil.copytree(ROOT / "rmtlib", tmp_path / "rmtlib")
    fault.plant(library)
    changed = ast.dump(ast.parse((library / fault.file).read_text("utf-8")))
    assert changed != ast.dump(ast.parse((ROOT / "rmtlib" / fault.file).read_text("utf-8")))
