"""A peer's view of a case: its files and its clock."""

import gc
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from compare.case import Case, Result, Settings
from compare.peers.reading import Rows, import_reader, read

# A library call is timed as the best of a few. bench/api has the same rule.
_REPEATS, _ENOUGH_SECONDS = 3, 1


@dataclass
class Trial:
    case: Case
    settings: Settings
    scratch: Path
    result: Result = field(default_factory=Result)

    def path(self, part: str = "train") -> Path:
        return self.case.data.path(self.settings.cache, self.settings.seed, part)

    def rows(self, part: str = "train") -> Rows:
        """Reads a file, off the clock."""
        return read(self.path(part), self.case)

    def read(self) -> Rows:
        import_reader(self.path())
        return self.reading(self.rows)

    def reading[T](self, load: Callable[[], T]) -> T:
        """Reads the training file, as a part of the job unless the case is a library call."""
        began = self._now()
        rows = load()
        self.result.read = None if self.case.in_process else self._now() - began
        return rows

    def time[T](self, work: Callable[[], T]) -> T:
        """Does the work that the case compares. The peak of memory is taken now, before any measuring of quality."""
        gc.disable()  # Python's collector would walk the input's objects again and again
        times: list[float] = []
        while True:
            began = self._now()
            outcome = work()
            times.append(self._now() - began)
            if not self.case.in_process or len(times) == _REPEATS or sum(times) > _ENOUGH_SECONDS:
                self.result.seconds, self.result.mib = min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                return outcome
            del outcome

    def _now(self) -> float:
        return time.process_time() if self.settings.cpu else time.perf_counter()
