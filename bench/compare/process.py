"""Runs a command and measures it.

Linux starts a child's peak memory at its parent's, so this file is also a script: the small parent in between.
"""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    mib: float


class FailedError(Exception):
    """A side of a case gave no result."""


def run(*command: object, cwd: os.PathLike[str] | None = None) -> Finished:
    words = [str(word) for word in command]
    done = subprocess.run([sys.executable, "-IS", __file__, *words], capture_output=True, text=True, cwd=cwd, check=False)
    if done.returncode:
        raise FailedError(f"{' '.join(words)}\n{done.stderr[-2000:]}")
    output, _, figures = done.stdout.rpartition("\n")
    return Finished(output, *map(float, figures.split()))


if __name__ == "__main__":
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    print(f"\n{time.perf_counter() - began} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}", end="")
    sys.exit(os.waitstatus_to_exitcode(status))
