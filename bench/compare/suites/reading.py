"""Decoding a text file into columns."""

from collections.abc import Iterator

from compare import generators as make
from compare.case import Case, Peer, Settings
from compare.data import Data
from compare.markdown import count
from compare.peers import tabular
from compare.suites.parts import HELD_OUT


def cases(s: Settings) -> Iterator[Case]:
    for name, what, data in [
        ("csv", "rows of CSV", Data(make.customers, (s.rows(2e6), 12), "csv", HELD_OUT)),
        ("csv-small", "rows of CSV", Data(make.customers, (s.rows(7e3), 12), "csv")),
        ("csv-ids", "rows of CSV with distinct ids", Data(make.identifiers, (s.rows(2e6),), "csv")),
        ("jsonl", "JSON lines", Data(make.customers, (s.rows(1e6), 12), "jsonl")),
    ]:
        title = f"reading {count(data.training_rows)} {what}"
        yield Case(name, title, data, [], [Peer("Polars", tabular.only_read)], {"rows": 0}, "read")
