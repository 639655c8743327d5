"""How many sure arrows are true causes when some common causes are hidden, and what is marked if none is."""

from statistics import fmean

from benchmarks.harness import markdown_table
from benchmarks.hidden_peers import LEARNERS, kept_arrows
from benchmarks.hiding import FAMILIES, Hidden, hide
from benchmarks.networks import Arc
from benchmarks.scoring import FRESH_SEEDS
from orienteer.learning import Result, learn

ROWS, SURE = 2000, 0.8

Learned = list[tuple[Hidden, Result]]


def cases_of(kind: str, share: float, quick: bool) -> list[Hidden]:
    makers = list(FAMILIES[kind].values())[: 1 if quick else None]
    seeds = FRESH_SEEDS[: 1 if quick else 3 if kind == "categorical" else 6]
    return [hide(make(seed, rows=ROWS), seed, share) for make in makers for seed in seeds]


def sure_arrows(result: Result) -> list[Arc]:
    """Those whose whole chance is high: of a link, of no hidden cause, and of this direction."""
    return [
        (edge["from"], edge["to"])
        for edge in result.edges
        if edge["directed"]
        and (sure := edge["confidence"])["existence"] * sure["direction"] * (1 - sure["hidden"]) >= SURE
    ]


def marks_of(case: Hidden, result: Result) -> list[bool]:
    """For each link that is marked hidden, whether it is right that neither causes the other."""
    marked = [edge.ends for edge in result.graph.edges if edge.hidden_cause]
    return [(a, b) not in case.causes and (b, a) not in case.causes for a, b in marked]


def run(quick: bool) -> str:
    arrows, marks = [], []
    for kind in FAMILIES:
        partial, whole = (
            [(case, learn(case.frame)) for case in cases_of(kind, share, quick)] for share in (1 / 8, 0)
        )
        own = [arc in case.causes for case, result in partial for arc in sure_arrows(result)]
        arrows.append((kind, "Orienteer", len(partial), len(own), sum(own), f"{fmean(own):.1%}", ""))
        arrows += [(kind, learner.upper(), *_peer_arrows(learner, partial)) for learner in LEARNERS]
        marks += [(kind, "an eighth", *_marks(partial)), (kind, "none", *_marks(whole))]
    first = ["columns", "learner", "tables finished", "sure arrows", "true causes among them", "as a share"]
    first.append("Orienteer's true causes, as a multiple")
    second = ["columns", "variables hidden", "links", "share marked as hidden causes", "marks that are right"]
    second += ["factors found", "tables that fail the check"]
    return "\n\n".join([markdown_table(first, arrows), markdown_table(second, marks)])


def _peer_arrows(learner: str, learned: Learned) -> tuple:
    tables = drawn = true = ours = 0
    for case, result in learned:
        if (found := kept_arrows(learner, case.frame)) is not None:
            tables, drawn = tables + 1, drawn + len(found)
            true += len(case.causes.intersection(found))
            ours += len(case.causes.intersection(sure_arrows(result)))
    return tables, drawn, true, f"{true / max(drawn, 1):.1%}", ours / max(true, 1)


def _marks(learned: Learned) -> tuple:
    right = [each for case, result in learned for each in marks_of(case, result)]
    links = sum(len(result.edges) for _, result in learned)
    factors = sum(len(result.hidden_factors) for _, result in learned)
    failing = sum(result.check["failed"] > 0 for _, result in learned)
    return (
        links,
        f"{len(right) / links:.1%}",
        f"{sum(right)} of {len(right)}",
        factors,
        f"{failing} of {len(learned)}",
    )
