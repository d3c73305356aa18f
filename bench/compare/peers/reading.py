"""Decodes a file for a peer, in the fastest way that was found for each format."""

import importlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from compare.case import Case, cores


@dataclass(frozen=True)
class Rows:
    x: Any  # a matrix of the features or, without any, the table less its label
    y: Any
    table: pl.DataFrame


def import_reader(path: Path) -> None:
    """Imports what `read` needs for a file, so that a clock can leave it out."""
    importlib.import_module({".libsvm": "sklearn.datasets", ".parquet": "pyarrow.parquet"}.get(path.suffix, "polars"))


def read(path: Path, case: Case) -> Rows:
    if path.suffix == ".libsvm":
        from sklearn.datasets import load_svmlight_file

        x, y = load_svmlight_file(path, n_features=case.data.columns, zero_based=False)
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)  # as liblinear and KMeans need
        return Rows(x, y, pl.DataFrame())
    table = read_table(path)
    has_vectors = path.suffix == ".parquet" and "features" in pl.read_parquet_schema(path)
    y = table[case.label].to_numpy() if case.label in table.columns else None
    return Rows(_matrix(path) if has_vectors else table.drop(case.label, strict=False), y, table)


def read_table(path: Path) -> pl.DataFrame:
    """Returns every column but the vectors of features."""
    match path.suffix:
        case ".parquet":
            return pl.scan_parquet(path).drop("features", strict=False).collect()
        case ".edges":
            return pl.read_csv(path, separator="\t", has_header=False, new_columns=["src", "dst"])
        case ".jsonl":
            return pl.read_ndjson(path)
        case _:
            return pl.read_csv(path)


def _matrix(path: Path) -> np.ndarray:
    """Decodes the row groups in parallel, straight into one array. Reading the column whole is several times slower."""
    from pyarrow import parquet

    meta = parquet.read_metadata(path)
    groups = [meta.row_group(i) for i in range(meta.num_row_groups)]
    starts = [0, *accumulate(group.num_rows for group in groups)]
    values = max(groups[0].column(j).num_values for j in range(meta.num_columns))  # the other columns have one a row
    x = np.empty((meta.num_rows, values // groups[0].num_rows))

    def decode(i: int) -> None:
        lists = parquet.ParquetFile(path, metadata=meta).read_row_group(i, ["features"], use_threads=False)["features"]
        x[starts[i] : starts[i + 1]] = np.from_dlpack(lists.combine_chunks().values).reshape(-1, x.shape[1])

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(decode, range(len(groups))))
    return x
