import functools
import sys
import types
from unittest import mock

import numpy as np
import pytest
from sklearn.metrics import make_scorer

from skmeta._search import Outcome, TrialCache
from skmeta._search._fingerprint import fingerprint


def define(source):
    scope = {"__name__": "__main__", "np": np, "functools": functools}
    exec(source, scope)
    return scope["f"]


@pytest.mark.parametrize(
    "source",
    [
        "def f(x): return x + {}",
        "f = lambda x: [x + {} for _ in x]",
        "def f(x, k={}): return x + k",
        "K = {}\ndef f(x): return np.sum(x) + K",
        "def g(): return {}\ndef f(x): return f(g())",
        "f = (lambda k: lambda x: x + k)({})",
        "f = functools.partial(lambda x, k: x + k, k={})",
        "class C:\n def __call__(self): return {}\nf = C()",
        "class f:\n _K = {}",
        "class f:\n @property\n def _k(self): return {}",
        "@functools.cache\ndef g(): return {}\nf = lambda: g()",
        "import threading\nlock = threading.Lock()\nf = lambda: lock and {}",
        "class B:\n def g(self): return {}\nclass C(B): pass\nf = C().g",
    ],
)
def test_fingerprint_follows_the_code(source):
    first, again, edited = (fingerprint(define(source.format(k))) for k in (1, 1, 2))
    assert first == again != edited


def test_fingerprint_sees_into_scorers_and_users_modules():
    def scorer(k):
        helpers = types.ModuleType("helpers")
        helpers.score = define(f"def f(a, b): return {k}")
        return make_scorer(lambda a, b: helpers.score(a, b))

    assert fingerprint(scorer(1)) == fingerprint(scorer(1)) != fingerprint(scorer(2))


def test_only_complete_outcomes_of_the_same_search_are_reused(tmp_path):
    calls = []

    def train(candidate, stage, model):
        calls.append(candidate)
        if candidate == "too large":
            raise MemoryError
        return Outcome(1.0, np.ones(2), complete=candidate != "too slow")

    for data in (0, 0, 1):
        cached = TrialCache(tmp_path, 0).wrap(train, np.full(3, data).copy)
        assert cached("fine", 0, None).model.tolist() == [1, 1]
        assert not cached("too slow", 0, None).complete
        with pytest.raises(MemoryError):
            cached("too large", 0, None)
    assert [calls.count(c) for c in ("fine", "too slow", "too large")] == [2, 3, 3]


def test_memory_needs_a_seed(tmp_path):
    with pytest.raises(ValueError, match="integer random_state"):
        TrialCache(tmp_path, None)


@pytest.mark.parametrize(
    "source",
    [
        "import pkg.metrics\ndef scorer(): return pkg.metrics.f()",
        "def scorer():\n    from pkg.metrics import f\n    return f()",
        "def scorer():\n    from pkg import metrics\n    return metrics.f()",
    ],
)
def test_code_reached_through_a_package_counts(source, tmp_path, monkeypatch):
    (tmp_path / "pkg").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    keys = []
    for value in ("1", "22", "1"):
        (tmp_path / "pkg" / "metrics.py").write_text(f"def f(): return {value}")
        with mock.patch.dict(sys.modules):
            exec(source, scope := {"__name__": "script"})
            keys.append(fingerprint(scope["scorer"]))
    assert keys[0] == keys[2] != keys[1]
