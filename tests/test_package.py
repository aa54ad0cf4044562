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


def test_the_first_example_needs_no_extra(run_python):
    extras = ["keras", "matplotlib", "skl2onnx", "sympy", "tensorflow"]
    block = f"import sys; sys.modules.update(dict.fromkeys({extras}))\n"
    example = (ROOT / "examples" / "compare_with_baselines.py").read_text("utf-8")
    assert re.search(r"MetaheuristicMLPClassifier +0\.9", run_python(block + example))


@pytest.mark.parametrize(
    ("missing", "extra", "code"),
    [
        ("matplotlib", "plot", "skmeta.plotting.ConvergenceDisplay({}).plot()"),
        ("skl2onnx", "onnx", "import skmeta.onnx"),
        ("sympy", "sympy", "skmeta.symbolic._writing.as_sympy(1.0, [])"),
    ],
)
def test_a_missing_extra_is_named(missing, extra, code, run_python):
    message = run_python(
        f"import sys; sys.modules[{missing!r}] = None; import skmeta\n"
        f"try: {code}\nexcept ImportError as error: print(error)"
    )
    assert f"skmeta[{extra}]" in message


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"\w+", (ROOT / "docs" / "api.rst").read_text("utf-8")))
    for module in (skmeta, skmeta.metrics, skmeta.optimize, skmeta.plotting):
        assert set(module.__all__) <= listed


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
