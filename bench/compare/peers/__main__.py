"""Runs one peer on one case. The arguments are CASE, the peer's index, a scratch folder, and the harness's own."""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from compare import options, suites
from compare.peers.trial import Trial

name, index, scratch, *words = sys.argv[1:]
_, settings = options.parse(words)
[case] = suites.select([name], settings)
trial = Trial(case, settings, Path(scratch))
trial.result.quality = {measure: float(value) for measure, value in case.peers[int(index)].work(trial).items()}
Path(scratch, "result.json").write_text(json.dumps(asdict(trial.result)))
