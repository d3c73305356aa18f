"""The stages that the race lacks. Those whose peer is slow, as Spark is, take a tenth of the rows, or fewer."""

from collections.abc import Iterator
from dataclasses import replace

from compare.case import Case, Settings
from compare.markdown import count
from compare.suites import stages_learners, stages_numbers, stages_text


def cases(s: Settings) -> Iterator[Case]:
    for module in stages_learners, stages_text, stages_numbers:
        for case in module.cases(s):
            title = f"{case.name}{case.title and ', '}{case.title}, {count(case.data.training_rows)} rows"
            yield replace(case, name=case.name.replace(",", "").replace(" ", "-"), title=title)
