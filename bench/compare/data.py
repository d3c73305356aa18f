"""Data sets, which are made once and kept as files."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl


@dataclass(frozen=True)
class Data:
    """The table `make(rng, *args)`, as a file for training and, if some rows are held out, one for testing."""

    make: Callable[..., pl.DataFrame]
    args: tuple[Any, ...]
    format: str = "parquet"
    held_out: float = 0  # the share of the rows, from the top

    def path(self, cache: Path, seed: int, part: str = "train") -> Path:
        args = (arg.stem if isinstance(arg, Path) else arg for arg in self.args)
        folder = "-".join(map(str, [self.make.__name__, *args, f"{self.held_out:.2g}", seed, self.format]))
        return cache / folder / f"{part}.{self.format}"

    @property
    def training_rows(self) -> int:
        """Holds for a generator whose first argument is its rows."""
        return int(self.args[0] - round(self.args[0] * self.held_out))

    @property
    def columns(self) -> int:
        """Holds for a generator of vectors, whose second argument is their size."""
        return int(self.args[1])

    def prepare(self, cache: Path, seed: int) -> None:
        """Writes the files, whole or not at all, unless they exist."""
        folder = self.path(cache, seed).parent
        if folder.exists():
            return
        table = self.make(np.random.default_rng(seed), *self.args)
        cut = round(len(table) * self.held_out)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            write(table[cut:], Path(scratch, f"train.{self.format}"))
            if cut:
                write(table[:cut], Path(scratch, f"test.{self.format}"))
            Path(scratch).rename(folder)


def write(table: pl.DataFrame, path: Path) -> None:
    """Writes a table in the format of the path's extension."""
    match path.suffix:
        case ".parquet":  # in groups that both sides can decode in parallel, however wide the rows
            width = len(table["features"][0]) if "features" in table.columns else 1
            table.write_parquet(path, compression="snappy", row_group_size=min(2**15, 2**23 // width))
        case ".jsonl":
            table.write_ndjson(path)
        case ".csv":
            table.write_csv(path)
        case _:  # edges, LIBSVM and text
            table.write_csv(path, include_header=False, separator="\t", quote_style="never")
