"""Boosting by Newton's method, with the same trees and learning rate as LightGBM."""

from collections.abc import Iterator

from compare import generators as make
from compare import real
from compare.case import Case, Settings, Stage, stage
from compare.data import Data
from compare.peers.estimators import Model, fitting, predict
from compare.suites.parts import EXACT, HELD_OUT, lightgbm, newton, size


def _features(numbers: str, words: str) -> list[Stage]:
    indices = [f"{word}Index" for word in words.split()]
    return [
        stage("StringIndexer", inputCols=words.split(), outputCols=indices, handleInvalid="keep"),
        stage("VectorAssembler", inputCols=numbers.split() + indices, outputCol="features", handleInvalid="keep"),
    ]


def cases(s: Settings) -> Iterator[Case]:
    bumps = Data(make.bumps, (s.rows(5e5), s.width(28)), held_out=HELD_OUT)
    adult = Data(real.adult, (s.table("adult.data"),), "csv", real.ADULT_TEST_SHARE)
    housing = Data(real.shuffled, (s.table("housing.csv"),), "csv", 0.2)
    people = _features("age weight years gain loss hours", "work education marital job relation race sex country")
    numbers = "longitude latitude housing_median_age total_rooms total_bedrooms population households median_income"
    houses = _features(numbers, "ocean_proximity")

    for name, shape, depth in ("depth", "depth 6", 6), ("leaves", "31 leaves", None):
        title = f"{size(bumps)}, 100 trees of {shape}"
        ours, theirs = newton("Regressor", 100, depth), lightgbm("Regressor", 100, depth)
        yield Case(name, title, bumps, [ours], fitting(theirs), {"rmse": 0.01, **EXACT})
        yield Case(f"{name}-predict", f"{title}, predicted", bumps, [ours], [theirs.to(predict)], {"rmse": 0.01}, "api predict")

        trees = 200 if depth else 100
        for table, title, data, features, kind, label, quality in [
            ("adult", "Adult", adult, people, "Classifier", "label", {"areaUnderROC": 2e-3}),
            ("housing", "California housing", housing, houses, "Regressor", "median_house_value", {"rmse": 0.01}),
        ]:
            stages = [*features, newton(kind, trees, depth) | {"labelCol": label}]
            peers = fitting(Model("LightGBM", ".tabular.Categorical", lightgbm(kind, trees, depth)))
            yield Case(f"{table}-{name}", f"{title}, {trees} trees of {shape}", data, stages, peers, quality)
