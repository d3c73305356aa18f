"""The command line."""

import argparse
import os
import tempfile
from pathlib import Path

from compare.case import Settings
from compare.libraries import LIBRARIES
from compare.suites import SUITES


def _path(text: str) -> Path:
    return Path(text).absolute()


def parse(words: list[str]) -> tuple[argparse.Namespace, Settings]:
    parser = argparse.ArgumentParser(prog="bench/run", description="Times goml beside its peers, and prints Markdown.")
    add, env = parser.add_argument, os.environ.get
    add("names", nargs="+", metavar="SUITE|CASE", help=f"{', '.join(SUITES)}; or a case, as in race/als or 'shapes/kmeans*'")
    add("--goml", type=_path, default=env("BENCH_GOML"), help="the binary to time (default: built from this checkout)")
    add("--api", type=_path, default=env("BENCH_API"), help="a build of bench/api (default: built from this checkout)")
    add("--scale", type=float, default=1, help="multiplies the rows of generated data")
    add("--seed", type=int, default=0, help="of the data; any but 0 also moves the race's widths, ranks and k")
    add("--runs", type=int, default=3, help="the runs that each median is taken of (default: 3; Spark runs once)")
    add("--without", action="append", default=[], choices=[*LIBRARIES, "peers"], help="a peer to leave out; may be repeated")
    add("--cpu", action="store_true", help="for a busy machine: compare processor time on one core")
    add("--json", type=_path, metavar="FILE", help="also write every run's figures here")
    add("--data", type=_path, default=env("BENCH_DATA", f"{tempfile.gettempdir()}/goml-bench"), help="where data is kept")
    add("--tables", type=_path, default=env("BENCH_TABLES"), help="a folder that holds the real data sets, at any depth")
    add("--list", action="store_true", help="only name the cases")
    add("--prepare", action="store_true", help="only write the data and the pipeline files")
    args = parser.parse_intermixed_args(words)
    if args.runs < 1 or not args.scale > 0 or args.seed < 0:
        parser.error("--runs and --scale must be above 0, and --seed at least 0")
    return args, Settings(args.scale, args.seed, args.cpu, args.data, args.tables)
