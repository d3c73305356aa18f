"""Prints results as the tables of docs/performance.md."""

import math
import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path

from compare.case import Case, Peer, Result, cores
from compare.quality import falls_short

COLUMNS = ["case", "goml", "MiB", "peer", "its time", "MiB", "goml's lead", "quality: goml, peer"]


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return f"{model[1] if model else platform.machine()}, cores: {cores()}, memory: {memory:.0f} GiB, {platform.system()}"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def head(heading: str, columns: list[str]) -> str:
    return f"\n## {heading}\n\n{row(*columns)}\n{'|---' * len(columns)}|"


def rounded(value: float, digits: int = 3) -> str:
    """Writes a number to so many significant digits, or whole, and never with an exponent."""
    magnitude = math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def count(n: float) -> str:
    """Writes a number of rows briefly."""
    return f"{n / 1e6:.3g}M" if n >= 1e6 else f"{n / 1e3:.3g}k" if n >= 1e4 else f"{n:,.0f}"


def title(case: Case, ours: Result) -> str:
    return case.title.format(rows=count(ours.quality.get("rows", 0)))


def duration(*seconds: float) -> str:
    """Writes one time, or those of a fit and its job, in one unit."""
    unit, size = ("s", 1) if seconds[0] >= 0.1 else ("ms", 1e-3) if seconds[0] >= 1e-4 else ("µs", 1e-6)
    return f"{' / '.join(rounded(s / size) for s in seconds)} {unit}"


def _cost(case: Case, result: Result) -> list[str]:
    """The peak says little about a library call: it is mostly that of preparing the input."""
    return [duration(*result.times), f"{result.mib:,.0f}" if result.mib and not case.in_process else ""]


def _quality(case: Case, name: str, *sides: Result) -> str:
    digits = 8 if case.quality[name] < 1e-4 else 5
    values = (side.quality[name] for side in sides)
    text = f"{name} " + ", ".join(f"{v:,.0f}" if v == round(v, 0) else rounded(v, digits) for v in values)
    return f"**{text}**" if len(sides) == 2 and falls_short(case, name, *(side.quality for side in sides)) else text


def rows(case: Case, ours: Result, peers: Mapping[Peer, Result]) -> str:
    """Returns a row for each peer, the fastest first. Quality that falls short is bold."""
    lines, left = [], [title(case, ours), *_cost(case, ours)]
    for peer, theirs in sorted(peers.items(), key=lambda item: item[1].seconds):
        name = f"{peer.library} ({peer.note})" if peer.note else peer.library
        lead = " / ".join(f"{rounded(a / b, 2)}×" for a, b in zip(theirs.times, ours.times, strict=False))
        quality = "; ".join(_quality(case, measure, ours, theirs) for measure in case.quality)
        lines.append(row(*left, name, *_cost(case, theirs), lead, quality or "not compared"))
        left = ["", "", ""]
    return "\n".join(lines) or row(*left, "", "", "", "", "; ".join(_quality(case, measure, ours) for measure in case.quality))
