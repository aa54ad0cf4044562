"""The result of a comparison: its statistics, and its display."""

import html
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from skmeta._search import FoldResult
from skmeta._utils.arrays import Floats

_HEADINGS = {
    "mean": "mean",
    "std": "std",
    "best": "best",
    "fit_time": "fit, s",
    "predict_time": "predict, s",
    "p_value": "p vs. first",
}


class Comparison:
    """What `compare` found. It prints as a table, in a notebook too.

    Attributes
    ----------
    metric : str
        The name of the score.
    summary : dict of str to list
        A row per estimator, best first: ``name``; the ``mean``, ``std`` and ``best`` of
        its scores; the ``margin`` of a 95% interval for the mean, corrected like the
        tests; its mean ``fit_time`` and ``predict_time``, which includes scoring; and
        the ``p_value`` of its difference from the first.
    scores, fit_times, predict_times : dict of str to ndarray
        For each estimator, a value for each fold of each repeat.
    tests : dict of str to list
        A row per pair: ``first``, ``second``, their mean ``difference``, ``t``,
        ``raw_p_value`` and ``p_value``. The test is the corrected resampled t-test of
        Nadeau and Bengio (2003), and ``p_value`` is adjusted for all pairs by Holm's
        method.
    errors : dict of str to str
        The cause, for each estimator that failed. It appears nowhere else.
    estimators : dict of str to list
        With ``return_estimator``, the fitted estimators of each fold.
    splits : list of pair of ndarray
        The training and test rows of each fold.
    """

    def __init__(
        self,
        metric: str,
        results: dict[str, list[FoldResult]],
        errors: dict[str, str],
        splits: list[Any],
    ) -> None:
        def gather(value_of: Any) -> dict[str, Floats]:
            return {
                name: np.array(list(map(value_of, results[name]))) for name in results
            }

        self.metric, self.errors, self.splits = metric, errors, splits
        self.scores = gather(lambda fold: fold.test_scores["score"])
        self.fit_times = gather(lambda fold: fold.fit_time)
        self.predict_times = gather(lambda fold: fold.score_time)
        self.estimators = {
            name: [fold.estimator for fold in folds]
            for name, folds in results.items()
            if folds[0].estimator is not None
        }
        names = sorted(results, key=lambda name: -self.scores[name].mean())
        self.tests = _paired_tests({name: self.scores[name] for name in names}, splits)
        scores = np.array([self.scores[name] for name in names])
        _, standard_errors, freedom = _corrected_errors(scores, splits)
        self.summary: dict[str, list[Any]] = {
            "name": names,
            "mean": scores.mean(axis=1).tolist(),
            "std": [_deviation(own) for own in scores],
            "margin": (stats.t.ppf(0.975, freedom) * standard_errors).tolist(),
            "best": scores.max(axis=1).tolist(),
            "fit_time": [float(self.fit_times[name].mean()) for name in names],
            "predict_time": [float(self.predict_times[name].mean()) for name in names],
            "p_value": [np.nan, *self.tests["p_value"][: len(names) - 1]],
        }

    def to_frame(self) -> Any:
        """Return the summary as a data frame; this needs pandas.

        Returns
        -------
        pandas.DataFrame
            A row per estimator, by name, with its scores as ``split0``, ``split1`` and
            so on. One that failed has NaN, and its ``error``.
        """
        import pandas as pd

        summary = pd.DataFrame(self.summary).set_index("name")
        frame = summary.join(pd.DataFrame(self.scores).T.add_prefix("split"))
        frame = frame.reindex([*summary.index, *self.errors])
        return frame.assign(error=[self.errors.get(name) for name in frame.index])

    def __repr__(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ]
        return "\n".join([line.rstrip() for line in lines] + self._failures())

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            inside = "".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells)
            return f"<tr>{inside}</tr>"

        head, *body = self._cells()
        rows = row("th", head) + "".join(row("td", cells) for cells in body)
        notes = "".join(f"<p>{html.escape(line)}</p>" for line in self._failures())
        no_maths = "tex2jax_ignore mathjax_ignore"  # A name may hold dollar signs.
        return f'<div class="{no_maths}"><table>{rows}</table>{notes}</div>'

    def _cells(self) -> list[list[str]]:
        rows = [[f"{self.metric}, {len(self.splits)} folds", *_HEADINGS.values()]]
        for index, name in enumerate(self.summary["name"]):
            values = [self.summary[column][index] for column in _HEADINGS]
            formats = ["#.4g", "#.2g", "#.4g", ".3f", ".3f", "#.2g"]
            cells = map(format, values, formats)
            rows.append([str(name), *("" if c == "nan" else c for c in cells)])
        return rows

    def _failures(self) -> list[str]:
        return [f"{name} failed: {cause}" for name, cause in self.errors.items()]


def _deviation(values: Floats) -> float:
    return float(values.std(ddof=1)) if len(values) > 1 else np.nan


def _corrected_errors(series: Any, splits: list[Any]) -> tuple[Floats, Floats, int]:
    """Return means over folds, their standard errors, and the degrees of freedom."""
    # A split that is run again with new seeds is no new evidence about the data.
    keys = [(train.tobytes(), test.tobytes()) for train, test in splits]
    distinct = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    numbers = [distinct[key] for key in keys]
    overlap = np.mean([len(test) / len(train) for train, test in splits])
    by_split = [np.bincount(numbers, own) / np.bincount(numbers) for own in series]
    means, deviations = (
        np.array(list(map(f, by_split))) for f in (np.mean, _deviation)
    )
    return means, deviations * np.sqrt(1 / len(distinct) + overlap), len(distinct) - 1


def _paired_tests(scores: dict[str, Floats], splits: list[Any]) -> dict[str, list[Any]]:
    pairs = list(combinations(scores, 2))
    gaps = [scores[a] - scores[b] for a, b in pairs]
    means, errors, freedom = _corrected_errors(gaps, splits)
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where((means == 0) & (errors == 0), 0, means / errors)
    raw = 2 * stats.t.sf(np.abs(t), freedom)
    order, adjusted = np.argsort(raw), np.empty(len(raw))
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return {
        "first": [first for first, _ in pairs],
        "second": [second for _, second in pairs],
        "difference": means.tolist(),
        "t": t.tolist(),
        "raw_p_value": raw.tolist(),
        "p_value": np.minimum(adjusted, 1).tolist(),
    }
