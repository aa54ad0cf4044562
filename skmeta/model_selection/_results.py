"""A search's table of results, in the form of scikit-learn's."""

from typing import Any

import numpy as np
from scipy.stats import rankdata

from skmeta._search import FoldRace


def cv_results(race: FoldRace, n_folds: int, error_score: Any) -> dict[str, Any]:
    """Return the table. Folds that were not run, and means that lack one, are NaN."""
    trials, example = race.all, next(iter(race.best[0].results.values()))
    failed = np.array([bool(trial.error) for trial in trials])
    is_done = np.array([[k in t.results for k in range(n_folds)] for t in trials])
    n_done = is_done.sum(axis=1)

    def by_fold(values: list[float]) -> np.ndarray:
        table = np.full(is_done.shape, np.nan)
        table[is_done] = values
        return table

    results: dict[str, Any] = {}
    folds = [trial.results[k] for trial in trials for k in sorted(trial.results)]
    for name in ("fit_time", "score_time"):
        times = np.ma.masked_invalid(by_fold([getattr(f, name) for f in folds]))
        results[f"mean_{name}"] = times.mean(axis=1).filled(0)
        results[f"std_{name}"] = times.std(axis=1).filled(0)
    results["params"] = candidates = [trial.candidate for trial in trials]
    for name in sorted({name for params in candidates for name in params}):
        column = np.fromiter((params.get(name) for params in candidates), object)
        if {type(value) for value in column} in ({int}, {float}):
            column = np.array(column.tolist())
        unused = [name not in params for params in candidates]
        results[f"param_{name}"] = np.ma.array(column, mask=unused)

    for part in ("test", "train"):
        for metric in getattr(example, f"{part}_scores"):
            scores = by_fold([getattr(f, f"{part}_scores")[metric] for f in folds])
            partial = np.ma.masked_invalid(scores).mean(axis=1).filled(-np.inf)
            if error_score != "raise":
                scores[failed[:, np.newaxis] & ~is_done] = error_score
            key = f"{part}_{metric}"
            results |= {f"split{k}_{key}": scores[:, k] for k in range(n_folds)}
            results[f"mean_{key}"] = scores.mean(axis=1)
            results[f"std_{key}"] = scores.std(axis=1)
            if part == "test":
                places = rankdata(partial, "dense") + len(trials) * n_done
                ranks = rankdata(-places * ~failed, "min")
                results[f"rank_{key}"] = ranks.astype(np.int32)
    return results | {"n_splits_done": n_done, "error": [t.error for t in trials]}
