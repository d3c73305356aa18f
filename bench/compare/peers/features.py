"""Peers that transform columns, or compute statistics of them."""

import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from compare.case import Peer, Quality
from compare.peers.reading import Rows
from compare.peers.trial import Trial


def _input(trial: Trial, rows: Rows) -> Any:
    """Returns the columns that the case's first stage reads, in the form that the peers take."""
    stage = trial.case.stages[0] if trial.case.stages else {}
    if names := stage.get("inputCols"):
        table = rows.table.select(names)
        return table.to_dicts() if pl.String in table.dtypes else table.to_numpy()
    if stage.get("inputCol", "features") == "features":
        return rows.x
    column = rows.table[stage["inputCol"]]
    return column.to_numpy() if column.dtype.is_numeric() else column.to_list()


def _describe(trial: Trial, output: Any) -> Quality:
    """Sums up an output as bench/api does: the number of its entries, or the sum of their absolute values."""
    if "entries" in trial.case.quality:
        return {
            "entries": output.nnz
            if hasattr(output, "nnz")
            else sum(len(cell) if isinstance(cell, list) else 1 for cell in output)
        }
    return {"sum": np.abs(output).sum()}


def transform(trial: Trial, model: Any) -> Quality:
    rows = trial.rows()
    x = _input(trial, rows)
    return _describe(trial, trial.time(lambda: model.fit_transform(x, rows.y)))


def calling(library: str, name: str, use: Callable[[Any, Any, Any], Any]) -> Peer:
    """Returns the peer that times `use(found, x, y)`, where `found` is the module, class or function of the given name."""

    def work(trial: Trial) -> Quality:
        found, rows = pkgutil.resolve_name(name), trial.rows()
        x = _input(trial, rows)
        return _describe(trial, trial.time(lambda: use(found, x, rows.y)))

    return Peer(library, work)


def metric(use: Callable[..., float], *columns: str) -> Peer:
    """Returns the peer that times `use(sklearn.metrics, *columns)`."""

    def work(trial: Trial) -> Quality:
        from sklearn import metrics

        table = trial.rows().table
        arrays = [table[name].list.to_array(2) if table[name].dtype == pl.List else table[name] for name in columns]
        arrays = [array.to_numpy() for array in arrays]
        return {"value": trial.time(lambda: use(metrics, *arrays))}

    return Peer("scikit-learn", work)


def multilabel_f1(trial: Trial) -> Quality:
    from sklearn.metrics import f1_score
    from sklearn.preprocessing import MultiLabelBinarizer

    table = trial.rows().table
    truth, guess = table["items"].to_list(), table["prediction"].to_list()
    encoder = MultiLabelBinarizer(sparse_output=True)
    return {"value": trial.time(lambda: f1_score(encoder.fit_transform(truth), encoder.transform(guess), average="samples"))}


def chi_square(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """Returns each column's statistic and p-value. scikit-learn's `chi2` is another test, of counts."""
    from scipy.stats import contingency

    tests = (contingency.chi2_contingency(contingency.crosstab(column, y).count, correction=False) for column in x.T)
    return tuple(np.array([(test.statistic, test.pvalue) for test in tests]).T)
