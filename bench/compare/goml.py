"""goml's side of a case: the command, or the Go program in bench/api."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from compare import process
from compare.case import Case, Result, Settings
from compare.peers.reading import read_table
from compare.quality import OF_PREDICTIONS, OF_VERTICES, evaluators


def write_pipeline(case: Case, settings: Settings) -> Path:
    """Writes a case's pipeline file beside the data, where it stays for other commands, such as `goml bench`."""

    def source(part: str) -> dict[str, Any]:
        options = {"options": {"numFeatures": case.data.columns}} if case.data.format == "libsvm" else {}
        return {"path": str(case.data.path(settings.cache, settings.seed, part)), **options}

    config = {"data": source("train"), "stages": case.stages, "evaluate": evaluators(case), **case.more}
    if case.data.held_out:
        config["test"] = source("test")
    path = settings.cache / f"{case.name.replace('/', '-')}.yaml"
    path.write_text(json.dumps(config, indent=1).replace("Infinity", ".inf"))
    return path


@dataclass(frozen=True)
class Goml:
    """One run of one case."""

    binary: Path
    api: Callable[[], Path]
    case: Case
    settings: Settings
    scratch: Path

    def measure(self) -> Result:
        name, *args = self.case.job.split()
        result, done = COMMANDS[name](self, *args)
        result.mib = done.mib
        if self.settings.cpu and not self.case.in_process:  # the command reports elapsed time, of which it had this share
            share = done.cpu_seconds / done.seconds
            result.seconds, result.read = result.seconds * share, result.read and result.read * share
        return result

    def call(self, *args: object) -> process.Finished:
        return process.run(self.binary, *args, cwd=self.scratch)

    def path(self, part: str = "train") -> Path:
        return self.case.data.path(self.settings.cache, self.settings.seed, part)

    @property
    def pipeline(self) -> Path:
        return write_pipeline(self.case, self.settings)


type Measured = tuple[Result, process.Finished]


def _train(goml: Goml, pipeline: Path | None = None) -> Measured:
    """Takes the times and the quality from the run's folder."""
    done = goml.call("train", pipeline or goml.pipeline, "-o", "run")
    run = goml.scratch / "run"
    record = json.loads((run / "run.json").read_text())
    quality = {"rows": record["rows"], **record["metrics"]}
    for stage in record["stages"]:
        if stage.get("objectiveHistory"):
            quality |= {"objective": stage["objectiveHistory"][-1], "iterations": stage["iterations"]}
    if tuning := record.get("tuning"):
        quality["bestMeanAUC"] = tuning["candidates"][tuning["best"]]["mean"]
    for name in record.get("mined", []):
        quality[Path(name).stem] = len(pl.read_parquet(run / name))
    for name in goml.case.quality.keys() & OF_VERTICES:
        quality[name] = OF_VERTICES[name](pl.read_parquet(run / "result.parquet").to_series(1).to_numpy())
    seconds = sum(stage["fitSeconds"] for stage in record["stages"])
    return Result(seconds, record["readSeconds"], quality={name: float(value) for name, value in quality.items()}), done


def _read(goml: Goml) -> Measured:
    result, done = _train(goml)
    return Result(result.read or 0, quality=result.quality), done


def _draft(goml: Goml) -> Path:
    goml.call("init", goml.path(), "--label", goml.case.label)
    return goml.scratch / "train.yaml"


def _init(goml: Goml) -> Measured:
    """Trains the file that `goml init` writes, with the peer's test rows in place of its own split."""
    draft = _draft(goml)
    test = "test: " + json.dumps({"path": str(goml.path("test"))})
    draft.write_text(re.sub(r"^split:.*", lambda _: test, draft.read_text(), flags=re.MULTILINE))
    return _train(goml, draft)


def _first_run(goml: Goml) -> Measured:
    done = goml.call("train", _draft(goml), "-o", "run")
    return Result(done.seconds), done


def _score(goml: Goml, command: str, *args: object) -> process.Finished:
    """Trains on the few held-out rows, as only the command that follows is timed."""
    goml.call("train", goml.pipeline, "--set", f"data.path={goml.path('test')}", "-o", "run")
    return goml.call(command, "run", goml.path(), *args)


def _predict(goml: Goml, output: str, *flags: str) -> Measured:
    done = _score(goml, "predict", "-o", output, *flags)
    guess = read_table(goml.scratch / output)["prediction"].to_numpy()
    truth = read_table(goml.path())[goml.case.label].to_numpy()
    return Result(done.seconds, quality={name: float(OF_PREDICTIONS[name](truth, guess)) for name in goml.case.quality}), done


def _evaluate(goml: Goml) -> Measured:
    done = _score(goml, "evaluate", "--json")
    return Result(done.seconds, quality=json.loads(done.output)), done


def _recommend(goml: Goml) -> Measured:
    goml.call("train", goml.pipeline, "-o", "run")
    done = goml.call("recommend", "run", "--all", "-o", "lists.parquet")
    return Result(done.seconds, quality={"rows": len(pl.read_parquet(goml.scratch / "lists.parquet"))}), done


def _api(goml: Goml, job: str, *args: str) -> Measured:
    done = process.run(goml.api(), f"-cpu={goml.settings.cpu}", job, goml.pipeline, *args)
    return Result(**json.loads(done.output)), done


COMMANDS: dict[str, Callable[..., Measured]] = {
    "train": _train,
    "read": _read,
    "init": _init,
    "first-run": _first_run,
    "predict": _predict,
    "evaluate": _evaluate,
    "recommend": _recommend,
    "api": _api,
}
