"""What several suites build their cases from."""

from compare.case import Stage, cores, stage
from compare.data import Data
from compare.markdown import count
from compare.peers.estimators import Model, sklearn

HELD_OUT = 0.05
EXACT = {"iterations": 0.0}  # of a learner whose iterations are fixed, so that it cannot win by stopping early


def size(data: Data) -> str:
    return f"{count(data.training_rows)} × {data.columns:,}"


def logistic(penalty: float, **params: object) -> Stage:
    return stage("LogisticRegression", regParam=penalty, standardization=False, **params)


def their_logistic(library: str, penalty: float, rows: int, **params: object) -> Model:
    """Has the same objective as `logistic`, which takes the mean of the losses where the peers take their sum."""
    solver = str(params.get("solver", ""))
    return Model(library, "linear_model.LogisticRegression", note=solver, C=1 / (penalty * rows), **params)


def customer_stages(data: Data) -> list[Stage]:
    """Goes from generators.customers to a classifier."""
    numbers, words = [f"n{j}" for j in range(data.columns)], [f"c{j}" for j in range(6)]
    filled, indices, one_hot = [f"{n}f" for n in numbers], [f"{c}i" for c in words], [f"{c}h" for c in words]
    return [
        stage("Imputer", inputCols=numbers, outputCols=filled),
        stage("VectorAssembler", inputCols=filled, outputCol="numbers"),
        stage("StandardScaler", inputCol="numbers", outputCol="scaled"),
        stage("StringIndexer", inputCols=words, outputCols=indices, handleInvalid="keep"),
        stage("OneHotEncoder", inputCols=indices, outputCols=one_hot),
        stage("VectorAssembler", inputCols=["scaled", *one_hot], outputCol="features"),
        logistic(1e-5),
    ]


def their_customer_stages(rows: int) -> Model:
    return sklearn(".tabular.Encoded", their_logistic("scikit-learn", 1e-5, rows), note="with Polars")


def newton(kind: str, trees: int, depth: int | None) -> Stage:
    """Boosts as `lightgbm` does: to a depth or, without one, to 31 leaves."""
    shape = {"maxDepth": depth} if depth else {"maxDepth": 30, "maxLeaves": 31}
    return stage(f"GBT{kind}", method="newton", maxIter=trees, maxBins=255, minInstancesPerNode=20, **shape)


def lightgbm(kind: str, trees: int, depth: int | None) -> Model:
    shape = {"max_depth": depth, "num_leaves": 2**depth} if depth else {}
    return Model("LightGBM", f"LGBM{kind}", n_estimators=trees, n_jobs=cores(), verbose=-1, **shape)


def forest(kind: str, trees: int) -> Stage:
    return stage(f"RandomForest{kind}", numTrees=trees, maxDepth=10, maxBins=255)


def their_forest(library: str, kind: str, trees: int) -> Model:
    features = 1 / 3 if kind == "Regressor" else "sqrt"  # Spark's defaults
    params = {"max_depth": 10, "max_features": features, "n_jobs": cores(), "random_state": 0}
    return Model(library, f"ensemble.RandomForest{kind}", note="", n_estimators=trees, **params)


def als(rank: int, **params: object) -> Stage:
    return stage("ALS", rank=rank, maxIter=10, regParam=0.05, ratingCol="label", **params)


PAGERANK = stage("PageRank", maxIter=20, tol=0)
