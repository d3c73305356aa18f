"""The pipeline that `goml init` writes for real tables, beside a usual first one in scikit-learn, on the same split."""

from collections.abc import Iterator
from functools import partial

from compare import real
from compare.case import Case, Peer, Settings, stage
from compare.data import Data
from compare.peers.tabular import first_pipeline

_AUC, _RMSE = {"areaUnderROC": 0.01}, {"rmse": 0.01}
# The peer is told which columns are of no use and which numbers are categories. goml works that out.
_HINTS = {"telco": (["customerID"], []), "titanic": (["PassengerId", "Name", "Ticket", "Cabin"], ["Pclass"])}


def cases(s: Settings) -> Iterator[Case]:
    def shuffled(file: str) -> Data:
        return Data(real.shuffled, (s.table(file),), "csv", 0.2)

    for name, title, data, label, quality in [
        ("telco", "Telco churn", shuffled("Telco-Customer-Churn.csv"), "Churn", _AUC),
        ("titanic", "Titanic (178 test rows)", shuffled("titanic.csv"), "Survived", _AUC),
        ("adult", "Adult", Data(real.adult, (s.table("adult.data"),), "csv", real.ADULT_TEST_SHARE), "label", _AUC),
        ("bank", "bank marketing", shuffled("bank.csv"), "y", _AUC),
        ("housing", "California housing", shuffled("housing.csv"), "median_house_value", _RMSE),
        ("diamonds", "diamonds", shuffled("diamonds.csv"), "price", _RMSE),
    ]:
        unused, categories = _HINTS.get(name, ([], []))
        peer = Peer("scikit-learn", partial(first_pipeline, unused=unused, categories=categories))
        yield Case(name, title, data, [stage("AutoFeatures", labelCol=label)], [peer], quality, "init")
