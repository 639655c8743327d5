"""The question loop in the terminal. Each answer is saved at once, so the loop can stop and resume."""

import json
from collections.abc import Mapping
from pathlib import Path

from orienteer.cli.options import read_json_object
from orienteer.cli.prompt import UNDO, ask
from orienteer.cli.summary import arrow
from orienteer.cli.terminal import remark
from orienteer.errors import InputError
from orienteer.jobs.experts.changes import changes
from orienteer.jobs.experts.replies import overruled
from orienteer.json_types import Json
from orienteer.learning import Asking, Question, Study, check_request, conclude, run_phases
from orienteer.learning.questions import KINDS, NOTHING
from orienteer.progress_bar import progress_bar
from orienteer.tables import Table
from orienteer.tables.names import require_known

MOST_CHANGES_SHOWN = 12


class Interview:
    def __init__(self, table: Table, knowledge: Json | None, options: Json, answers: list[Json]) -> None:
        self._request = table.names, knowledge, options
        self._answers = answers
        check_request(*self._request, answers)
        self._study = Study(table, knowledge, options)
        with progress_bar("Learning") as progress:
            self._draft = run_phases(self._study, progress)

    def conclude(self, asking: Asking = NOTHING) -> tuple[Json, list[Question]]:
        """The result after the answers so far, and the next questions."""
        with progress_bar("Choosing a question" if asking.count else "Concluding") as progress:
            conclusion = conclude(self._study, self._draft, self._answers, asking, progress)
        return conclusion.result.to_dict(), conclusion.questions

    def hold(
        self, file: Path, descriptions: Mapping[str, str], expert: str | None, outcome: str | None = None
    ) -> Json:
        """Ask until nothing is worth asking or the person stops, and return the result."""
        if outcome is not None:
            require_known(outcome, self._study.names, "outcome")
        if self._answers:
            remark(f"Resuming with the answers in {file} ({len(self._answers)} so far).")
        _save_answers(file, self._answers)  # an unwritable file must fail before anyone has answered
        asking = Asking(1, KINDS, outcome)
        result, questions = self.conclude(asking)
        while questions:
            [asked] = questions
            undoable = bool(self._answers) and self._answers[-1].get("expert") == expert
            answer = ask(
                asked.variables, asked.text, asked.reason, descriptions, asked.kind, asked.lag, undoable
            )
            if answer is None:
                remark(f"Stopped. Your answers are in {file}; run the same command to go on.")
                break
            answers = self._answers[:-1] if answer is UNDO else [*self._answers, answer | {"expert": expert}]
            try:
                check_request(*self._request, answers)
            except InputError as error:
                remark(f"That cannot be: {error}", fg="red")
                continue
            self._answers = answers
            _save_answers(file, answers)
            before = result
            result, questions = self.conclude(asking)
            _report_changes(before, result)
            if answer is not UNDO:
                _report_objections(overruled(answers[-1], result))
        else:
            remark("")
            remark("Nothing more is worth asking.")
        remark("")
        return result


def read_answers(file: Path) -> list[Json]:
    content = read_json_object(file)
    if content.keys() != {"answers"} or not isinstance(content["answers"], list):
        raise InputError(f'{file} is not a file of answers: it must hold only a list named "answers".')
    return content["answers"]


def _save_answers(file: Path, answers: list[Json]) -> None:
    """As knowledge JSON, so that a later job can take the file. An interruption leaves the old one whole."""
    unfinished = file.with_name(f".{file.name}.part")
    unfinished.write_text(json.dumps({"answers": answers}, indent=2) + "\n")
    unfinished.replace(file)


def _report_changes(before: Json, after: Json) -> None:
    lines = [f"{arrow(edge)}: {edge['change']}" for edge in changes(before, after)]
    if len(lines) > MOST_CHANGES_SHOWN:
        lines[MOST_CHANGES_SHOWN - 1 :] = [f"and {len(lines) - MOST_CHANGES_SHOWN + 1} more"]
    for line in lines or ["no link had to change"]:
        remark(f"  ✓ {line}", fg="green")


def _report_objections(conflicts: list[Json]) -> None:
    for conflict in conflicts[:MOST_CHANGES_SHOWN]:
        remark(
            f"  ! Not followed for {conflict['from']} and {conflict['to']}. {conflict['reason']}", fg="yellow"
        )
