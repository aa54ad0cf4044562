"""Timing, and writing tables into the docs."""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import cpuinfo
import joblib

DOCS = Path(__file__).parents[1] / "docs"


def seconds(function, *args):
    """Time one call, once other libraries' threads have stopped spinning."""
    time.sleep(0.15)
    started = time.perf_counter()
    function(*args)
    return time.perf_counter() - started


def best_seconds(function, *args, spend=0.5):
    """Return the quickest of at least three calls, which together take ``spend``."""
    times = [seconds(function, *args)]
    while len(times) < 3 or sum(times[1:]) < spend:
        started = time.perf_counter()
        function(*args)
        times.append(time.perf_counter() - started)
    return min(times)


def in_new_process(function, *args):
    """Call a function where nothing has been imported, compiled or cached before."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def table(rows):
    """Format dictionaries with equal keys as a Markdown table."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def versions(*packages):
    """Name packages with their installed versions."""
    return ", ".join(f"{package} {version(package)}" for package in packages) + "."


def publish(name, text):
    """Print a benchmark's result, and put it between its markers in the docs."""
    processor = cpuinfo.get_cpu_info()
    vectors = ", AVX-512" if "avx512f" in processor["flags"] else ""
    text += (
        f"\n\n`tox -e bench -- {name}` on {processor['brand_raw']} "
        f"({joblib.cpu_count()} cores{vectors}), {versions('scikit-learn', 'numpy')}"
    )
    print(f"\n## {name}\n\n{text}", flush=True)
    pages = {path: path.read_text(encoding="utf-8") for path in DOCS.glob("*.md")}
    (path,) = (path for path, page in pages.items() if f"<!-- {name} -->" in page)
    page = re.sub(
        f"(<!-- {name} -->).*(<!-- /{name} -->)",
        lambda match: f"{match[1]}\n{text}\n{match[2]}",
        pages[path],
        flags=re.DOTALL,
    )
    path.write_text(page, encoding="utf-8")
