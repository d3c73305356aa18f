"""Stages for vectors of 20 numbers, or for five columns. Each is fitted, and transforms every row."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from compare import generators as make
from compare.case import Case, Peer, Settings, Stage, cores, stage
from compare.data import Data
from compare.peers import spark
from compare.peers.estimators import sklearn
from compare.peers.features import calling, chi_square, transform

_SAME = {"sum": 1e-6}
_CLOSE = {"sum": 0.02}  # where a peer defines the result a little differently: its quantiles, or PCA's centring


def cases(s: Settings) -> Iterator[Case]:
    for group in _transformers, _selectors, _statistics, _only_in_spark:
        yield from group(s)


def _data(s: Settings, rows: float = 1e6, width: int = 20, whole: bool = False) -> Data:
    return Data(make.measurements, (s.rows(rows), width, whole))


def _case(ours: Stage, peer: Peer, data: Data, quality: dict[str, float] = _SAME, variant: str = "") -> Case:
    outputs = ours.get("outputCols") or [ours.get("outputCol") or ours.get("featuresCol") or ours["inputCol"]]
    return Case(f"{ours['type']} {variant}".strip(), "", data, [ours], [peer], quality, f"api transform {' '.join(outputs)}")


def _of_vectors(kind: str, **params: Any) -> Stage:
    return stage(kind, inputCol="features", outputCol="out", **params)


def _of_columns(kind: str, prefix: str, **params: Any) -> Stage:
    return stage(kind, inputCols=[f"{prefix}{j}" for j in range(5)], outputCols=[f"out{j}" for j in range(5)], **params)


def _sklearn(name: str, *args: Any, **params: Any) -> Peer:
    return sklearn(name, *args, **params).to(transform)


def _numpy(use: Any) -> Peer:
    return calling("NumPy", "numpy", lambda _, x, __: use(x))


def _transformers(s: Settings) -> Iterator[Case]:
    data = _data(s)
    for kind in "Binarizer", "MinMaxScaler", "MaxAbsScaler", "Normalizer":
        yield _case(_of_vectors(kind), _sklearn(f"preprocessing.{kind}"), data)
    yield _case(_of_vectors("RobustScaler", withCentering=True), _sklearn("preprocessing.RobustScaler"), data, _CLOSE)
    splits, weights, kept = [-2, -1, -0.5, 0, 0.5, 1, 2], np.arange(20.0), [7, 1, 3, 19, 12]
    buckets = _numpy(lambda x: [np.searchsorted(splits, column, "right") for column in x.T])
    yield _case(_of_columns("Bucketizer", "x", splits=[-math.inf, *splits, math.inf]), buckets, data)
    deciles = _sklearn("preprocessing.KBinsDiscretizer", 10, encode="ordinal")
    yield _case(_of_columns("QuantileDiscretizer", "x", numBuckets=10), deciles, data, _CLOSE)
    yield _case(_of_vectors("ElementwiseProduct", scalingVec=list(weights)), _numpy(lambda x: x * weights), data)
    yield _case(_of_vectors("VectorSlicer", indices=kept), _numpy(lambda x: x.take(kept, axis=1)), data)
    yield _case(_of_vectors("VectorIndexer"), _sklearn("preprocessing.OrdinalEncoder"), _data(s, whole=True))

    dct = calling("SciPy", "scipy.fft.dct", lambda dct, x, _: dct(x, norm="ortho", workers=cores()))
    for rows, width in (1e6, 20), (1e6, 100), (62_500, 1024):
        yield _case(_of_vectors("DCT"), dct, _data(s, rows, width), variant=f"on {width}")
    for rows, width, k in (1e6, 20, 5), (1e6, 100, 10), (2e5, 500, 20):
        yield _case(
            _of_vectors("PCA", k=k), _sklearn("decomposition.PCA", k), _data(s, rows, width), _CLOSE, f"on {width}, k {k}"
        )

    labels = list("abcdefgh")
    texts = _numpy(lambda x: np.array(labels, object)[x.astype(int)])
    yield _case(stage("IndexToString", inputCol="k0", outputCol="out", labels=labels), texts, data, {"entries": 0})
    # Its fit_transform would cross-validate.
    encoder = calling(
        "scikit-learn", "sklearn.preprocessing.TargetEncoder", lambda new, x, y: new(smooth=5).fit(x, y).transform(x)
    )
    yield _case(_of_columns("TargetEncoder", "k", smoothing=5), encoder, data)


def _selectors(s: Settings) -> Iterator[Case]:
    def best(test: Any) -> Peer:
        return calling(
            "scikit-learn", "sklearn.feature_selection", lambda m, x, y: m.SelectKBest(test(m), k=5).fit_transform(x, y)
        )

    yield _case(stage("ChiSqSelector", outputCol="out", numTopFeatures=5), best(lambda _: chi_square), _data(s, whole=True))
    ours = stage("UnivariateFeatureSelector", outputCol="out", featureType="continuous", selectionThreshold=5)
    yield _case(ours | {"labelType": "categorical"}, best(lambda m: m.f_classif), _data(s), variant="anova")
    yield _case(ours | {"labelType": "continuous"}, best(lambda m: m.f_regression), _data(s), variant="f")
    ours = stage("VarianceThresholdSelector", outputCol="out", varianceThreshold=1)
    yield _case(ours, _sklearn("feature_selection.VarianceThreshold", 1), _data(s))


def _statistics(s: Settings) -> Iterator[Case]:
    summary = _numpy(lambda x: [x.mean(0), x.min(0), x.max(0), np.count_nonzero(x, 0), abs(x).sum(0), x.var(0, ddof=1)][-1])
    spearman = calling("SciPy", "scipy.stats.spearmanr", lambda correlate, x, _: correlate(x).statistic)
    independence = calling("SciPy", "scipy.stats", lambda _, x, y: chi_square(x, y)[0])
    for name, job, data, peer in [
        ("Summarize", "summarize", _data(s), summary),
        ("Correlation pearson", "correlate pearson", _data(s), _numpy(lambda x: np.corrcoef(x.T))),
        ("Correlation spearman", "correlate spearman", _data(s), spearman),
        ("ChiSquareTest", "chisquare", _data(s, whole=True), independence),
    ]:
        yield Case(name, "", data, [], [peer], _SAME, f"api {job}")


def _only_in_spark(s: Settings) -> Iterator[Case]:
    """Each side draws its own hashes, so the quality of those is not compared."""
    data = _data(s, 1e5, 4)
    projections = _of_vectors("BucketedRandomProjectionLSH", bucketLength=0.001, numHashTables=3)
    yield _case(stage("VectorSizeHint", inputCol="features", size=4), spark.TRANSFORM, data)
    yield _case(stage("Interaction", inputCols=["x0", "k1", "features"], outputCol="out"), spark.TRANSFORM, data)
    yield _case(stage("RFormula", formula="label ~ t*x0 + x1 + x2", featuresCol="out"), spark.TRANSFORM, data)
    yield _case(projections, spark.TRANSFORM, data, {"entries": 0})
    yield _case(_of_vectors("MinHashLSH", numHashTables=3), spark.TRANSFORM, _data(s, 1e5, whole=True), {"entries": 0})
    yield Case("approxNearestNeighbors", "", data, [projections], [spark.NEIGHBOURS], job="api neighbours")
    yield Case("approxSimilarityJoin", "with 100 rows", data, [projections], [spark.JOIN], job="api join")
