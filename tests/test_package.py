import re
import shutil
from pathlib import Path

import pytest

import skmeta

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FIT = """
from sklearn.datasets import load_iris
import skmeta
X, y = load_iris(return_X_y=True)
assert skmeta.MetaheuristicMLPClassifier(random_state=0).fit(X, y).score(X, y) > 0.95
"""


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if python_blocks(page)], ids=lambda p: p.name
)
def test_code_in_the_docs_runs(page, run_python):
    run_python("\n".join(python_blocks(page)))


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("examples/*.py")), ids=lambda p: p.name
)
def test_example_prints_results(path, run_python):
    assert re.search(r"\d\.\d", run_python(path.read_text("utf-8")))


def test_ci_runs_the_readme_command():
    command = (ROOT / ".ci" / "run").read_text().splitlines()[-1]
    assert command in (ROOT / "README.md").read_text("utf-8").splitlines()


def test_fits_where_no_cache_can_be_written(tmp_path, run_python):
    # Root may write anywhere, so files stand where the cache folders would go.
    copy = tmp_path / "skmeta"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(skmeta.__file__).parent, copy, ignore=ignore)
    for module in list(copy.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    blocked = str(copy / "__pycache__")
    where = run_python(
        FIT + "print(skmeta.__file__)",
        HOME=blocked,
        XDG_CACHE_HOME=blocked,
        NUMBA_CACHE_DIR="",
    )
    assert Path(where.strip()).parent == copy
    assert not list(tmp_path.rglob("*.nbi"))


def test_second_process_compiles_nothing(run_python):
    run_python(FIT)
    log = run_python(FIT, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in log
    assert "data saved" not in log
