"""Peers with scikit-learn's interface, and the jobs that they can be given."""

import pkgutil
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from compare.case import Case, Peer, Quality
from compare.data import write
from compare.peers.reading import Rows
from compare.peers.trial import Trial
from compare.quality import OF_PREDICTIONS

type Job = Callable[[Trial, Any], Quality]

_PACKAGES = {"scikit-learn": "sklearn", "oneDAL": "sklearnex", "LightGBM": "lightgbm"}


class Model:
    """An estimator, by the name that it has in its library or, after a dot, among the peers here."""

    def __init__(self, library: str, name: str, /, *args: Any, note: str = "", **params: Any) -> None:
        self.library, self.args, self.note, self.params = library, args, note, params
        self.name = f"{__package__}{name}" if name.startswith(".") else f"{_PACKAGES[library]}.{name}"

    def new(self) -> Any:
        args = (arg.new() if isinstance(arg, Model) else arg for arg in self.args)
        return pkgutil.resolve_name(self.name)(*args, **self.params)

    def to(self, job: Job) -> Peer:
        return Peer(self.library, lambda trial: job(trial, self.new()), self.note)


def sklearn(name: str, /, *args: Any, **params: Any) -> Model:
    return Model("scikit-learn", name, *args, **params)


def onedal(name: str, /, **params: Any) -> Model:
    return Model("oneDAL", name, **params)


def fitting(*models: Model) -> list[Peer]:
    return [model.to(fit) for model in models]


def _objective(case: Case, model: Any, rows: Rows) -> float:
    """Returns what goml's stage minimises."""
    stage = case.stages[-1]
    if stage["type"] == "GaussianMixture":
        return float(-model.lower_bound_ * len(rows.x))
    if stage["type"] != "LogisticRegression":
        return float(model.inertia_)
    l1, w = stage.get("elasticNetParam", 0), model.coef_
    return _measure("logLoss", model, rows) + float(stage["regParam"] * (l1 * abs(w).sum() + (1 - l1) * (w**2).sum() / 2))


def _measure(name: str, model: Any, rows: Rows) -> float:
    if name == "rmse" and hasattr(model, "classes_"):  # a binomial GLM predicts the probability
        return OF_PREDICTIONS[name](rows.y, model.predict_proba(rows.x)[:, 1])
    if name in OF_PREDICTIONS:
        return OF_PREDICTIONS[name](rows.y, model.predict(rows.x))
    if name == "logPerplexity":
        return float(np.log(model.perplexity(rows.x)))
    from sklearn import metrics

    p = model.predict_proba(rows.x)
    return float(metrics.log_loss(rows.y, p) if name == "logLoss" else metrics.roc_auc_score(rows.y, p[:, 1]))


def judge(trial: Trial, model: Any, train: Rows) -> Quality:
    """Takes the objective on the training rows, and the other measures on any held-out ones."""
    case = trial.case
    test = trial.rows("test") if case.data.held_out else train
    quality = {name: _measure(name, model, test) for name in case.quality.keys() - {"objective", "iterations"}}
    if "objective" in case.quality:
        quality["objective"] = _objective(case, model, train)
    return quality | {"iterations": case.stages[-1].get("maxIter", 0)}


def fit(trial: Trial, model: Any) -> Quality:
    rows = trial.read()
    if column := trial.case.stages[-1].get("featuresCol"):
        rows = Rows(rows.table[column].to_numpy(), rows.y, rows.table)
    trial.time(lambda: model.fit(rows.x, rows.y))
    return judge(trial, model, rows)


def fit_online(trial: Trial, model: Any) -> Quality:
    """Makes one pass in batches. `fit` would make a second, to measure the model."""
    rows = trial.read()
    trial.time(lambda: model.partial_fit(rows.x))
    return judge(trial, model, rows)


def _train_briefly(trial: Trial, model: Any) -> None:
    """Trains on the few held-out rows, as goml does where only scoring is timed."""
    rows = trial.rows("test")
    model.fit(rows.x, rows.y)


def _of_predictions(trial: Trial, truth: np.ndarray, guess: np.ndarray) -> Quality:
    return {name: OF_PREDICTIONS[name](truth, guess) for name in trial.case.quality}


def predict(trial: Trial, model: Any) -> Quality:
    _train_briefly(trial, model)
    rows = trial.rows()
    return _of_predictions(trial, rows.y, trial.time(lambda: model.predict(rows.x)))


def predict_one(trial: Trial, model: Any) -> Quality:
    """Scores 200 rows, one a call, as bench/api does."""
    _train_briefly(trial, model)
    rows = trial.rows()
    singles = [rows.x[i : i + 1] for i in range(200)]
    score = getattr(model, "booster_", model).predict  # LightGBM's own call skips scikit-learn's checks
    guess = trial.time(lambda: [score(single)[0] for single in singles])
    trial.result.seconds /= len(singles)
    return _of_predictions(trial, rows.y[: len(singles)], np.array(guess))


def predict_file(trial: Trial, model: Any) -> Quality:
    """Reads, predicts, and writes what `goml predict` does: the selected column, or the input and each class's probability."""
    _train_briefly(trial, model)
    _, output, *selection = trial.case.job.split()

    def work() -> tuple[np.ndarray, np.ndarray]:
        rows = trial.rows()
        if selection:
            table = pl.DataFrame({"prediction": model.predict(rows.x)})
        else:
            p = model.predict_proba(rows.x)
            table = rows.table.with_columns(prediction=p.argmax(axis=1).astype(float)).hstack(pl.DataFrame(p))
        write(table, trial.scratch / output)
        return rows.y, table["prediction"].to_numpy()

    return _of_predictions(trial, *trial.time(work))


def evaluate_file(trial: Trial, model: Any) -> Quality:
    _train_briefly(trial, model)
    [name] = trial.case.quality
    return {name: trial.time(lambda: _measure(name, model, trial.rows()))}
