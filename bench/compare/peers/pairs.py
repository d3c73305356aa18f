"""Peers for tables of pairs of ids: implicit for ratings, and NetworKit for edges."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from compare.case import Peer, Quality, Stage, cores
from compare.data import write
from compare.peers.trial import Trial
from compare.quality import OF_VERTICES


def _numbered(table: pl.DataFrame, **spaces: str) -> list[np.ndarray]:
    """Returns columns of ids as numbers, which is all that these peers take. Columns of one space share a numbering."""
    if pl.String in table.dtypes:
        codes = (pl.col(name).cast(pl.Categorical(pl.Categories(space))).to_physical() for name, space in spaces.items())
        table = table.select(codes)
    return [table[name].cast(pl.Int64).to_numpy(writable=True) for name in spaces]


def _als(trial: Trial) -> tuple[Any, Callable[[pl.DataFrame], Any]]:
    """Returns a model, and the function that fits it and gives the matrix of confidences."""
    from implicit.cpu.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # as implicit asks: it has threads of its own
    stage = trial.case.stages[-1]
    model = AlternatingLeastSquares(stage["rank"], stage["regParam"], iterations=stage["maxIter"], num_threads=cores())

    def fit(table: pl.DataFrame) -> Any:
        confidence = csr_matrix((1 + table["label"].to_numpy(), _numbered(table, user="users", item="items")), dtype=np.float32)
        model.fit(confidence, show_progress=False)
        return confidence

    return model, fit


def implicit_als(trial: Trial) -> Quality:
    """The two sides weight the penalty differently, so their losses do not compare."""
    model, fit = _als(trial)
    table = trial.read().table
    trial.time(lambda: fit(table))
    return {"iterations": model.iterations}


def implicit_lists(trial: Trial) -> Quality:
    """Writes each user's ten best unseen items."""
    model, fit = _als(trial)
    seen = fit(trial.rows().table)
    users = np.flatnonzero(seen.getnnz(axis=1))

    def work() -> int:
        items, scores = model.recommend(users, seen[users], N=10)
        table = pl.DataFrame({"user": users.repeat(10), "item": items.ravel(), "score": scores.ravel()})
        write(table, trial.scratch / "lists.parquet")
        return len(table)

    return {"rows": trial.time(work)}


def networkit(algorithm: Callable[[Any, Any, Stage], Any], directed: bool = True) -> Peer:
    """Returns the peer that builds the graph, as goml's fit does, and runs an algorithm.

    The algorithm returns the call that copies each vertex's value to Python, which is not timed.
    """

    def work(trial: Trial) -> Quality:
        import networkit as nk

        nk.setNumberOfThreads(cores())
        table, stage = trial.read().table, trial.case.stages[-1]

        def run() -> Any:
            # An undirected graph here holds each edge both ways, and NetworKit wants it once.
            src, dst = _numbered(table if directed else table.filter(pl.col("src") < pl.col("dst")), src="ids", dst="ids")
            return algorithm(nk, nk.GraphFromCoo((src, dst), n=int(max(src.max(), dst.max())) + 1, directed=directed), stage)

        values = np.array(trial.time(run)())
        return {name: OF_VERTICES[name](values) if name in OF_VERTICES else stage["maxIter"] for name in trial.case.quality}

    return Peer("NetworKit", work)


def ranks(nk: Any, graph: Any, stage: Stage) -> Any:
    pagerank = nk.centrality.PageRank(graph, tol=0)
    pagerank.maxIterations = stage["maxIter"]
    return pagerank.run().scores


def components(nk: Any, graph: Any, _: Stage) -> Any:
    return nk.components.ConnectedComponents(graph).run().getPartition().getVector


def hops(nk: Any, graph: Any, stage: Stage) -> Any:
    return nk.distance.BFS(graph, int(stage["sourceId"]), storePaths=False).run().getDistances
