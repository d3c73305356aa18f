"""How far each fit of the race is from what this machine's memory and arithmetic allow."""

import timeit
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from compare import markdown
from compare.case import Case, Result, Settings
from compare.markdown import duration, rounded
from compare.suites import race

_COLUMNS = ["case", "iterations", "GB read", "GFLOP", "limit", "set by", "goml's fit", "fit ÷ limit"]


def cases(s: Settings) -> Iterator[Case]:
    return (replace(case, peers=[]) for case in race.cases(s))


class Work(NamedTuple):
    bytes: float
    operations: float  # in float64; one in float32 counts as half


def _work(case: Case, n: float, steps: float) -> Work:
    """Returns the least that the textbook method needs for n rows, in as many steps as goml took."""
    stage, args, d = case.stages[-1], case.data.args, case.data.columns
    match case.name.partition("/")[2]:
        case "logistic":  # a pass for the start and one a step, each with a dot product and a scaled sum a row
            return Work((steps + 1) * n * d * 8, (steps + 1) * n * d * 4)
        case "logistic-sparse":  # the same, where an entry is a value and an index
            return Work((steps + 1) * n * args[2] * 12, (steps + 1) * n * args[2] * 4)
        case "csv-pipeline":  # the same, with the numbers and an index for each of six categories
            return Work((steps + 1) * n * (d * 8 + 6 * 4), (steps + 1) * n * (d * 4 + 6 * 2))
        case "linear":  # half of the Gram matrix
            return Work(n * d * 8, n * d * d)
        case "kmeans":  # every row against every centre
            return Work(steps * n * d * 8, steps * n * d * stage["k"] * 2)
        case "gbt":  # a byte a cell and two sums, for all rows at the root and at most half on each other level
            cells = steps * n * d * (stage["maxDepth"] + 1) / 2
            return Work(cells, 2 * cells)
        case "forest":  # on each level, a third of the columns of the distinct rows of a bootstrap sample
            cells = stage["numTrees"] * stage["maxDepth"] * 0.632 * n * d / 3
            return Work(cells, 2 * cells)
        case "als" | "als-implicit":  # in float32: half an outer product a rating on each side, and a Cholesky factor an id
            rank = stage["rank"]
            return Work(steps * 2 * n * 8, steps * (2 * n * rank**2 + (args[1] + args[2]) * rank**3 / 3) / 2)
        case _:  # PageRank: an index and a rank an edge
            return Work(steps * n * 12, steps * n)


def _fastest(work: Callable[[], Any]) -> float:
    return min(timeit.repeat(work, number=1, repeat=10))


@dataclass(frozen=True)
class Machine:
    bytes_a_second: float
    operations_a_second: float

    @classmethod
    def measure(cls) -> Self:
        """Times BLAS on every core: a matrix of 1 GiB by a vector, and a product of square matrices."""
        tall, (a, b) = np.ones((2**17, 2**10)), np.ones((2, 2048, 2048))
        return cls(tall.nbytes / _fastest(lambda: tall @ tall[0]), 2 * len(a) ** 3 / _fastest(lambda: a @ b))

    def head(self) -> str:
        title = f"limits: memory reads at {self.bytes_a_second / 1e9:.0f} GB/s; {self.operations_a_second / 1e9:.0f} GFLOP/s"
        return markdown.head(f"{title} in float64", _COLUMNS)

    def row(self, case: Case, ours: Result) -> str:
        steps = ours.quality.get("iterations", 0)
        work = _work(case, ours.quality["rows"], steps)
        bounds = {"memory": work.bytes / self.bytes_a_second, "arithmetic": work.operations / self.operations_a_second}
        cause, limit = max(bounds.items(), key=lambda bound: bound[1])
        needs = (rounded(amount / 1e9) for amount in work)
        distance = f"{rounded(ours.seconds / limit, 2)}×"
        iterations = f"{steps:.0f}" if steps else ""
        return markdown.row(
            markdown.title(case, ours), iterations, *needs, duration(limit), cause, duration(ours.seconds), distance
        )
