"""Ten workloads, each against the fastest single-machine libraries that were found for it."""

from collections.abc import Iterator

from compare import generators as make
from compare.case import Case, Peer, Settings, stage
from compare.data import Data
from compare.markdown import count
from compare.peers import pairs, spark
from compare.peers.estimators import Model, fitting, onedal, sklearn
from compare.suites import parts
from compare.suites.parts import EXACT, HELD_OUT, logistic, size, their_logistic

_BOTH = "scikit-learn", "oneDAL"
_SAME_OPTIMUM = {"objective": 1e-5, "logLoss": 1e-3}


def cases(s: Settings) -> Iterator[Case]:
    data = Data(make.classes, (s.rows(1e6), s.width(100), 2), held_out=HELD_OUT)
    peers = fitting(*(their_logistic(library, 1e-4, data.training_rows) for library in _BOTH))
    yield Case("logistic", f"logistic, {size(data)}, Parquet", data, [logistic(1e-4)], peers, _SAME_OPTIMUM)

    data = Data(make.sparse_classes, (s.rows(5e5), 2**18, s.width(50), 2), "libsvm", HELD_OUT)
    peers = fitting(their_logistic("scikit-learn", 1e-5, data.training_rows, solver="liblinear", dual=True, tol=0.1))
    yield Case("logistic-sparse", f"logistic, {size(data)} sparse, LIBSVM", data, [logistic(1e-5)], peers, _SAME_OPTIMUM)

    data = Data(make.customers, (s.rows(2e6), s.width(12)), "csv", HELD_OUT)
    title = f"impute, scale, one-hot and logistic, {count(data.training_rows)} rows of CSV"
    peers = fitting(parts.their_customer_stages(data.training_rows))
    yield Case("csv-pipeline", title, data, parts.customer_stages(data), peers, _SAME_OPTIMUM)

    data = Data(make.line, (s.rows(95e4), s.width(100)))  # with no test rows, the RMSE is the objective
    ridge = sklearn("linear_model.Ridge", alpha=1e-9, solver="cholesky")
    peers = fitting(ridge, onedal("linear_model.LinearRegression"))
    yield Case("linear", f"least squares, {size(data)}", data, [stage("LinearRegression")], peers, {"rmse": 1e-7})

    k = s.width(64)
    data = Data(make.blobs, (s.rows(1e6), s.width(32), 4 * k))
    kmeans = stage("KMeans", k=k, maxIter=20, tol=0, initMode="random")
    lloyd = {"init": "random", "n_init": 1, "max_iter": 20, "tol": 0, "copy_x": False, "random_state": 0}
    peers = fitting(*(Model(library, "cluster.KMeans", k, note="", **lloyd) for library in _BOTH))
    yield Case("kmeans", f"k-means, {size(data)}, k {k}, 20 steps", data, [kmeans], peers, {"objective": 0.02})

    data = Data(make.bumps, (s.rows(5e5), s.width(28)), held_out=HELD_OUT)
    gbt = stage("GBTRegressor", maxIter=100, maxDepth=6, maxBins=255)
    hist = sklearn("ensemble.HistGradientBoostingRegressor", max_depth=6, max_leaf_nodes=None, early_stopping=False)
    peers = fitting(parts.lightgbm("Regressor", 100, 6), hist)
    # Spark's rule takes the first tree whole, and so ends at another model than the peers'.
    yield Case("gbt", f"boosting, {size(data)}, 100 trees of depth 6", data, [gbt], peers, {"rmse": 0.035, **EXACT})

    peers = fitting(parts.their_forest("oneDAL", "Regressor", 50))
    yield Case("forest", f"random forest, {size(data)}, 50 trees", data, [parts.forest("Regressor", 50)], peers, {"rmse": 0.02})

    data = Data(make.ratings, (s.rows(5e6), s.rows(5e4), s.rows(2e4), False), held_out=HELD_OUT)
    rank = s.width(64)
    als, peers = parts.als(rank, implicitPrefs=True), [Peer("implicit", pairs.implicit_als)]
    yield Case("als-implicit", f"implicit ALS, {{rows}} ratings, rank {rank}", data, [als], peers, EXACT)

    als = parts.als(s.width(32), coldStartStrategy="drop")
    yield Case("als", f"explicit ALS, {{rows}} ratings, rank {als['rank']}", data, [als], [spark.FIT], {"rmse": 0.01, **EXACT})

    data = Data(make.web, (s.rows(16e6), s.width(15), False), "edges")
    title, peers = "PageRank, {rows} edges, 20 steps", [pairs.networkit(pairs.ranks)]
    yield Case("pagerank", title, data, [parts.PAGERANK], peers, {"firstOverTenth": 0.01, **EXACT})
