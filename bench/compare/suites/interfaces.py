"""The race's models through the other doors: Go calls, `goml predict` and its kin, the evaluators, and one row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from compare import generators as make
from compare.case import Case, Peer, Settings, stage
from compare.data import Data
from compare.markdown import count
from compare.peers import estimators, features, pairs, spark
from compare.peers.estimators import Job, sklearn
from compare.suites import parts, race
from compare.suites.parts import HELD_OUT, size


def cases(s: Settings) -> Iterator[Case]:
    for case in race.cases(s):
        if case.name in ("logistic", "linear", "kmeans", "gbt"):
            title = f"Go, `Fit` on a matrix: {case.title.removesuffix(', Parquet')}"
            yield replace(case, name=f"fit-{case.name}", title=title, job="api fit")
    yield from _scoring(s)
    yield from _evaluators(s)

    data = Data(make.ratings, (s.rows(2e6), s.rows(2e4), s.rows(1e4), False))
    title = f"`goml recommend --all`: ten of {count(data.args[2])} items for {count(data.args[1])} users"
    peers = [Peer("implicit", pairs.implicit_lists)]
    yield Case("recommend", title, data, [parts.als(32, implicitPrefs=True)], peers, {"rows": 0}, "recommend")

    data = Data(make.sentences, (s.rows(7e5),), "txt")
    title = f"Go, RDDs: word count of {count(data.training_rows)} lines"
    yield Case("word-count", title, data, [], [spark.WORD_COUNT], {"words": 0}, "api words")


def _scoring(s: Settings) -> Iterator[Case]:
    """Each side trains on the few held-out rows, off the clock, and scores the rest."""
    dense = Data(make.classes, (s.rows(1e6), s.width(100), 2), held_out=HELD_OUT)
    table = Data(make.customers, (s.rows(1e6), 12), "csv", HELD_OUT)
    bumps = Data(make.bumps, (s.rows(5e5), s.width(28)), held_out=HELD_OUT)
    blobs = Data(make.blobs, (s.rows(1e6), 32, 256), held_out=HELD_OUT)
    few, accuracy = s.rows(1e6) - dense.training_rows, {"accuracy": 0.02}
    linear = [parts.their_logistic(library, 1e-4, few) for library in ("scikit-learn", "oneDAL")]
    encoded, boosted = parts.their_customer_stages(few), parts.lightgbm("Regressor", 100, 6)
    forest, kmeans = parts.their_forest("oneDAL", "Regressor", 50), sklearn("cluster.KMeans", min(64, few))
    models = {
        "logistic": (f"logistic, {size(dense)}", dense, [parts.logistic(1e-4)], linear, accuracy),
        "pipeline": (
            f"the CSV pipeline, {count(table.training_rows)} rows",
            table,
            parts.customer_stages(table),
            [encoded],
            accuracy,
        ),
        "gbt": (f"boosting, {size(bumps)}", bumps, [parts.newton("Regressor", 100, 6)], [boosted], {"rmse": 0.02}),
        "forest": (f"random forest, {size(bumps)}", bumps, [parts.forest("Regressor", 50)], [forest], {"rmse": 0.02}),
        "kmeans": (f"k-means, {size(blobs)}, k 64", blobs, [stage("KMeans", k=min(64, few))], [kmeans], {}),
    }

    def scoring(door: str, heading: str, job: str, their_job: Job, *names: str) -> Iterator[Case]:
        for name in names:
            title, data, stages, theirs, quality = models[name]
            title = title.partition(",")[0] if their_job is estimators.predict_one else title
            yield Case(f"{door}-{name}", f"{heading}: {title}", data, stages, [m.to(their_job) for m in theirs], quality, job)

    yield from scoring("transform", "Go, `Transform`", "api predict", estimators.predict, *models)
    selected = "predict out.parquet --select prediction"
    yield from scoring("predict", "`goml predict`, to Parquet", selected, estimators.predict_file, "logistic", "pipeline", "gbt")
    yield from scoring(
        "predict-csv", "`goml predict`, every column to CSV", "predict out.csv", estimators.predict_file, "pipeline"
    )
    yield from scoring("evaluate", "`goml evaluate`", "evaluate", estimators.evaluate_file, "logistic", "pipeline")
    yield from scoring("row", "one struct", "api customer", estimators.predict_one, "pipeline")
    yield from scoring("row-map", "one map", "api map", estimators.predict_one, "pipeline")
    yield from scoring("row", "one struct", "api vector", estimators.predict_one, "logistic", "gbt")


def _evaluators(s: Settings) -> Iterator[Case]:
    data = Data(make.predictions, (s.rows(2e6),))
    scores, classes, amounts = ("label", "rawPrediction"), ("label", "prediction"), ("amount", "rawPrediction")
    binary = stage("BinaryClassificationEvaluator", numBins=0)
    multiclass = stage("MulticlassClassificationEvaluator")
    regression = stage("RegressionEvaluator", labelCol="amount", predictionCol="rawPrediction")

    def area_under_pr(metrics: Any, truth: Any, score: Any) -> float:
        precision, recall, _ = metrics.precision_recall_curve(truth, score)
        return float(metrics.auc(recall, precision))

    for name, evaluator, peer in [
        ("areaUnderROC", binary, features.metric(lambda m, *a: m.roc_auc_score(*a), *scores)),
        ("areaUnderPR", binary, features.metric(area_under_pr, *scores)),
        ("accuracy", multiclass, features.metric(lambda m, *a: m.accuracy_score(*a), *classes)),
        ("f1", multiclass, features.metric(lambda m, *a: m.f1_score(*a, average="weighted"), *classes)),
        ("logLoss", multiclass, features.metric(lambda m, *a: m.log_loss(*a), "label", "probability")),
        ("rmse", regression, features.metric(lambda m, *a: m.root_mean_squared_error(*a), *amounts)),
        ("r2", regression, features.metric(lambda m, *a: m.r2_score(*a), *amounts)),
    ]:
        title, more = (
            f"Go, `Evaluate`: {name} of {count(data.training_rows)} rows",
            {"evaluate": [evaluator | {"metricName": name}]},
        )
        yield Case(f"metric-{name}", title, data, [], [peer], {"value": 1e-6}, "api evaluate", more)
