"""How many sure arrows are true causes when some common causes are hidden, and what is marked if none is."""

from collections import Counter
from statistics import fmean

from benchmarks.harness import markdown_table
from benchmarks.hidden_peers import LEARNERS, kept_arrows
from benchmarks.hiding import FAMILIES, Hidden, hide
from benchmarks.networks import Arc
from benchmarks.scoring import FRESH_SEEDS
from orienteer.learning import Result, learn

ROWS, SURE = 2000, 0.8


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
        learned = [(case, learn(case.frame)) for case in cases_of(kind, 1 / 8, quick)]
        own = [arc in case.causes for case, result in learned for arc in sure_arrows(result)]
        arrows.append((kind, "Orienteer", len(learned), len(own), f"{fmean(own):.1%}", sum(own), ""))
        for learner in LEARNERS:
            counts = Counter[str]()
            for case, result in learned:
                if (found := kept_arrows(learner, case.frame)) is not None:
                    counts.update(tables=1, all=len(found), true=len(case.causes.intersection(found)))
                    counts.update(ours=len(case.causes.intersection(sure_arrows(result))))
            share, ratio = counts["true"] / max(counts["all"], 1), counts["ours"] / max(counts["true"], 1)
            arrows.append(
                (
                    kind,
                    learner.upper(),
                    counts["tables"],
                    counts["all"],
                    f"{share:.1%}",
                    counts["true"],
                    ratio,
                )
            )
        whole = [(case, learn(case.frame)) for case in cases_of(kind, 0, quick)]
        for name, pairs in (("an eighth", learned), ("none", whole)):
            right = [each for case, result in pairs for each in marks_of(case, result)]
            results = [result for _, result in pairs]
            links = sum(len(result.edges) for result in results)
            factors = sum(len(result.hidden_factors) for result in results)
            failing = sum(result.check["failed"] > 0 for result in results)
            share = f"{len(right) / links:.1%}"
            marks.append(
                (
                    kind,
                    name,
                    links,
                    share,
                    f"{sum(right)} of {len(right)}",
                    factors,
                    f"{failing} of {len(pairs)}",
                )
            )
    first = ["tables", "learner", "finished", "arrows", "true causes", "their number", "Orienteer's to that"]
    second = ["tables", "hidden", "links", "marked", "rightly", "factors", "fail the check"]
    return "\n\n".join([markdown_table(first, arrows), markdown_table(second, marks)])
