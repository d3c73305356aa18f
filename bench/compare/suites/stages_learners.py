"""Classifiers and regressors on 50 features, and clusterers on 16."""

import math
from collections.abc import Iterator, Sequence

from compare import generators as make
from compare.case import Case, Peer, Settings, Stage, stage
from compare.data import Data
from compare.peers import spark
from compare.peers.estimators import Model, fit_online, fitting, sklearn
from compare.suites.parts import HELD_OUT

_ACCURACY, _RMSE = {"accuracy": 5e-3}, {"rmse": 5e-3}


def cases(s: Settings) -> Iterator[Case]:
    yield from _supervised(s)
    yield from _clusterers(s)


def _solvers(name: str, **params: object) -> list[Peer]:
    """Which solver is the faster depends on the family."""
    return fitting(*(sklearn(f"linear_model.{name}", note=s, solver=s, tol=1e-6, **params) for s in ("lbfgs", "newton-cholesky")))


def _supervised(s: Settings) -> Iterator[Case]:
    numbers, bits = (Data(make.outcomes, (s.rows(1e6), 50, binary)) for binary in (False, True))
    fewer = Data(make.outcomes, (s.rows(1e5), 50, False))

    def case(ours: Stage, label: str, peers: Sequence[Peer], quality: dict[str, float], data: Data = numbers) -> Case:
        variant = ours.get("modelType", ours.get("family"))
        name = f"{ours['type']}, {variant}" if variant else ours["type"]
        return Case(name, "", data, [ours | {"labelCol": label}], peers, quality)

    for kind, theirs, data in [
        ("multinomial", sklearn("naive_bayes.MultinomialNB"), bits),
        ("complement", sklearn("naive_bayes.ComplementNB"), bits),
        ("bernoulli", sklearn("naive_bayes.BernoulliNB", binarize=None), bits),
        ("gaussian", sklearn("naive_bayes.GaussianNB"), numbers),
    ]:
        yield case(stage("NaiveBayes", modelType=kind), "kind", fitting(theirs), _ACCURACY, data)

    glm = stage("GeneralizedLinearRegression")
    yield case(glm | {"family": "gaussian"}, "real", fitting(sklearn("linear_model.Ridge", alpha=1e-9)), _RMSE)
    yield case(glm | {"family": "poisson"}, "count", _solvers("PoissonRegressor", alpha=0), _RMSE)
    yield case(glm | {"family": "gamma", "link": "log"}, "amount", _solvers("GammaRegressor", alpha=0), _RMSE)
    tweedie = glm | {"family": "tweedie", "variancePower": 1.5, "linkPower": 0}
    yield case(tweedie, "claim", _solvers("TweedieRegressor", power=1.5, alpha=0), _RMSE)
    yield case(glm | {"family": "binomial"}, "yes", _solvers("LogisticRegression", C=math.inf), _RMSE)

    svm = sklearn("svm.LinearSVC", C=100 / numbers.training_rows, loss="hinge", tol=0.01)
    yield case(stage("LinearSVC", regParam=0.01, standardization=False), "yes", fitting(svm), _ACCURACY)
    rest = sklearn("multiclass.OneVsRestClassifier", sklearn("linear_model.LogisticRegression", C=math.inf))
    yield case(stage("OneVsRest", classifier=stage("LogisticRegression")), "kind", fitting(rest), _ACCURACY)
    yield case(stage("IsotonicRegression", featuresCol="score"), "real", fitting(sklearn("isotonic.IsotonicRegression")), _RMSE)
    network = sklearn("neural_network.MLPClassifier", (32,), "logistic", solver="lbfgs", alpha=0, max_iter=20, random_state=0)
    yield case(
        stage("MultilayerPerceptronClassifier", layers=[50, 32, 5], maxIter=20), "kind", fitting(network), _ACCURACY, fewer
    )

    yield case(stage("AFTSurvivalRegression"), "time", [spark.FIT], _RMSE, fewer)
    yield case(stage("FMRegressor", stepSize=0.05, maxIter=10), "real", [spark.FIT], {"rmse": 0.02}, fewer)
    yield case(stage("FMClassifier", stepSize=0.05, maxIter=10), "yes", [spark.FIT], _ACCURACY, fewer)


def _clusterers(s: Settings) -> Iterator[Case]:
    data, objective = Data(make.blobs, (s.rows(1e6), 16, 24)), {"objective": 0.01}
    theirs: Model = sklearn("cluster.BisectingKMeans", 16, max_iter=20, bisecting_strategy="largest_cluster", random_state=0)
    yield Case("BisectingKMeans", "k 16", data, [stage("BisectingKMeans", k=16)], fitting(theirs), objective)
    theirs = sklearn("mixture.GaussianMixture", 8, max_iter=5, tol=0, random_state=0)
    ours = stage("GaussianMixture", k=8, maxIter=5, tol=0)
    yield Case("GaussianMixture", "k 8, 5 steps", data, [ours], fitting(theirs), objective)

    data = Data(make.documents, (s.rows(1e5), 5000), "libsvm", HELD_OUT)
    batches = {"batch_size": data.training_rows // 20, "total_samples": data.training_rows}
    theirs = sklearn(
        "decomposition.LatentDirichletAllocation", learning_offset=1024, learning_decay=0.51, random_state=0, **batches
    )
    more = {"evaluate": [stage("TopicEvaluator")]}
    yield Case("LDA, online", "20 batches", data, [stage("LDA")], [theirs.to(fit_online)], {"logPerplexity": 0.02}, more=more)
    data = Data(make.documents, (s.rows(2e4), 5000), "libsvm")
    yield Case("LDA, em", "4 steps", data, [stage("LDA", optimizer="em", maxIter=4)], [spark.FIT])

    data, ours = Data(make.two_groups, (s.rows(1e6),)), stage("PowerIterationClustering", weightCol="weight")
    yield Case("PowerIterationClustering", "", data, [ours], [spark.CLUSTERS], {"placedRight": 0.01})
