"""The time to learn with hidden causes, beside andrey's GFCI and FCI."""

from functools import partial

from benchmarks.harness import markdown_table, seconds
from benchmarks.hidden import ROWS
from benchmarks.hidden_peers import LEARNERS, arrows
from benchmarks.hiding import FAMILIES, hide
from orienteer.learning import LEARNERS as METHODS
from orienteer.learning import Study, learn, run_phases, warm_up
from orienteer.learning.check import check_of
from orienteer.learning.hidden.marking import with_hidden_causes
from orienteer.progress import unwatched
from orienteer.tables import from_frame

TABLES = [
    ("categorical", "child"),
    ("categorical", "alarm"),
    ("categorical", "insurance"),
    ("numeric", "linear"),
]


def run(quick: bool) -> str:
    warm_up()
    rows = []
    for kind, name in TABLES[: 1 if quick else None]:
        frame = hide(FAMILIES[kind][name](101, rows=ROWS), 101).frame
        study = Study(from_frame(frame), None, {})
        draft = run_phases(study)
        finding = METHODS["search"].find(study, draft.state, study.knowledge, unwatched)
        calls = [
            partial(learn, frame),
            partial(with_hidden_causes, study, study.knowledge, finding),
            partial(check_of, study, finding, finding.dag),
            *(partial(arrows, learner, frame) for learner in LEARNERS),
        ]
        rows.append((name, *map(seconds, calls)))
    header = ["network", "`learn`, seconds", "of which, for hidden causes", "of which, for the check"]
    return markdown_table([*header, "GFCI, seconds", "FCI, seconds"], rows)
