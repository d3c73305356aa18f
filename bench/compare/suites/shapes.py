"""Shapes that the race lacks: narrow and wide, many classes, L1, small and large k and rank, roads, and text ids."""

from collections.abc import Iterator

from compare import generators as make
from compare.case import Case, Peer, Settings, stage
from compare.data import Data
from compare.markdown import count
from compare.peers import pairs
from compare.peers.estimators import Model, fitting, onedal, sklearn
from compare.suites import parts
from compare.suites.parts import EXACT, HELD_OUT, logistic, size, their_logistic


def cases(s: Settings) -> Iterator[Case]:
    for group in _logistic, _regression, _kmeans, _trees, _als, _graphs:
        yield from group(s)


def _libraries(data: Data) -> list[str]:
    return ["scikit-learn"] if data.format == "libsvm" else ["scikit-learn", "oneDAL"]


def _logistic(s: Settings) -> Iterator[Case]:
    def dense(rows: float, width: int, classes: int) -> Data:
        return Data(make.classes, (s.rows(rows), width, classes))

    def sparse(classes: int) -> Data:
        return Data(make.sparse_classes, (s.rows(1e5), 50_000, 40, classes), "libsvm")

    for name, detail, data, penalty in [
        ("narrow", "", dense(2e6, 5, 2), 1e-4),
        ("wide", "", dense(1e4, 5000, 2), 1e-2),
        ("classes", ", 20 classes", dense(2e5, 50, 20), 1e-4),
        ("sparse-classes", " sparse, 10 classes", sparse(10), 1e-4),
    ]:
        peers = fitting(*(their_logistic(library, penalty, data.training_rows) for library in _libraries(data)))
        yield Case(f"logistic-{name}", f"logistic, {size(data)}{detail}", data, [logistic(penalty)], peers, {"objective": 1e-5})

    # liblinear penalises the intercept, unless it is scaled up.
    for name, detail, data, penalty, scaling in [
        ("l1", "", dense(2e5, 100, 2), 1e-2, 100),
        ("sparse-l1", " sparse", sparse(2), 1e-4, 10),
    ]:
        lasso = their_logistic(
            "scikit-learn", penalty, data.training_rows, l1_ratio=1, solver="liblinear", intercept_scaling=scaling
        )
        ours = logistic(penalty, elasticNetParam=1)
        yield Case(f"logistic-{name}", f"logistic, {size(data)}{detail}, L1", data, [ours], fitting(lasso), {"objective": 1e-5})


def _regression(s: Settings) -> Iterator[Case]:
    for name, title, rows, width, penalty in [
        ("linear-narrow", "least squares", 2e6, 5, 0),
        ("ridge-wide", "ridge", 1e4, 5000, 0.1),
    ]:
        data = Data(make.line, (s.rows(rows), width))
        peers = fitting(
            *(Model(library, "linear_model.Ridge", alpha=penalty * data.training_rows or 1e-9) for library in _libraries(data))
        )
        ours = stage("LinearRegression", regParam=penalty, standardization=False)
        yield Case(name, f"{title}, {size(data)}", data, [ours], peers, {"rmse": 1e-3})

    data = Data(make.rough_line, (s.rows(2e5), 200))
    ours = stage("LinearRegression", regParam=0.05, elasticNetParam=1, standardization=False)
    peers = fitting(sklearn("linear_model.Lasso", 0.05, precompute=True), onedal("linear_model.Lasso", alpha=0.05))
    yield Case("lasso", f"lasso, {size(data)}", data, [ours], peers, {"rmse": 1e-3})

    data = Data(make.rough_line, (s.rows(2e5), 50))
    peers = fitting(sklearn("linear_model.HuberRegressor", alpha=0))
    yield Case("huber", f"Huber, {size(data)}", data, [stage("LinearRegression", loss="huber")], peers, {"mae": 1e-3})


def _kmeans(s: Settings) -> Iterator[Case]:
    """Both sides choose their first centres as they do by default."""
    for name, detail, data, k in [
        ("2", "", Data(make.blobs, (s.rows(2e6), 4, 5)), 2),
        ("1000", "", Data(make.blobs, (s.rows(1e5), 16, 2000)), min(1000, s.rows(1e5) // 10)),
        ("wide", "", Data(make.blobs, (s.rows(5e3), 5000, 40)), 10),
        ("sparse", " sparse", Data(make.documents, (s.rows(1e5), 20_000), "libsvm"), 20),
    ]:
        peers = fitting(*(Model(library, "cluster.KMeans", k, max_iter=20, random_state=0) for library in _libraries(data)))
        title = f"k-means, {size(data)}{detail}, k {k:,}"
        yield Case(f"kmeans-{name}", title, data, [stage("KMeans", k=k)], peers, {"objective": 0.02})


def _trees(s: Settings) -> Iterator[Case]:
    for name, rows, width, trees in ("narrow", 1e6, 5, 50), ("wide", 5e3, 5000, 10):
        data = Data(make.bumps, (s.rows(rows), width))
        ours, peers = parts.newton("Regressor", trees, 6), fitting(parts.lightgbm("Regressor", trees, 6))
        yield Case(f"gbt-{name}", f"boosting, {size(data)}, {trees} trees", data, [ours], peers, {"rmse": 0.02, **EXACT})

    data = Data(make.classes, (s.rows(2e5), 50, 20), held_out=HELD_OUT)
    ours, peers = parts.forest("Classifier", 30), fitting(parts.their_forest("oneDAL", "Classifier", 30))
    yield Case("forest-classes", f"random forest, {size(data)}, 20 classes, 30 trees", data, [ours], peers, {"accuracy": 0.02})


def _als(s: Settings) -> Iterator[Case]:
    for name, rank, named in ("8", 8, False), ("128", 128, False), ("text", 32, True):
        data = Data(make.ratings, (s.rows(2e6), s.rows(2e4), s.rows(1e4), named))
        title = f"implicit ALS, {{rows}} ratings, rank {rank}{', text ids' * named}"
        yield Case(
            f"als-{name}", title, data, [parts.als(rank, implicitPrefs=True)], [Peer("implicit", pairs.implicit_als)], EXACT
        )


def _graphs(s: Settings) -> Iterator[Case]:
    ranks = pairs.networkit(pairs.ranks)
    data = Data(make.web, (s.rows(4e6), 15, True), "edges")
    title = "PageRank, {rows} edges, text ids"
    yield Case("pagerank-text", title, data, [parts.PAGERANK], [ranks], {"firstOverTenth": 0.01, **EXACT})

    data = Data(make.roads, (s.rows(1e6),), "edges")
    for name, title, ours, peer, quality in [
        ("pagerank", "PageRank", parts.PAGERANK, ranks, {"firstOverTenth": 0.01, **EXACT}),
        (
            "components",
            "components",
            stage("ConnectedComponents"),
            pairs.networkit(pairs.components, False),
            {"largestComponent": 0.0},
        ),
        ("paths", "shortest paths", stage("ShortestPaths", sourceId="0"), pairs.networkit(pairs.hops), {"meanDistance": 1e-9}),
    ]:
        yield Case(f"{name}-roads", f"{title}, roads with {count(data.training_rows)} junctions", data, [ours], [peer], quality)
