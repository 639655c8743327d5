"""The replies of the routes about partitions. Each is a pure function, so it can run in another process."""

from collections.abc import Sequence
from typing import Any

from orienteer import partitions as library
from orienteer.json_types import Json
from orienteer.partitions import Baseline, CenteredPrior, Neighbourhoods, Partition
from orienteer.partitions.notation import Written

_ORDERS = {
    (True, True): "equal",
    (True, False): "finer",
    (False, True): "coarser",
    (False, False): "incomparable",
}


def distance(a: Written, b: Written, metric: str) -> Json:
    return {"distance": library.distance(a, b, metric)}


def distances(base: Written, others: Sequence[Written], metric: str) -> Json:
    return {"distances": library.distances(base, others, metric).tolist()}


def matrix(partitions: Sequence[Written], metric: str) -> Json:
    return {"distances": library.distance_matrix(partitions, metric).tolist()}


def lattice(a: Written, b: Written) -> Json:
    a, b = library.partition(a, "a"), library.partition(b, "b")
    return {
        "meet": library.meet(a, b).blocks,
        "join": library.join(a, b).blocks,
        "order": _ORDERS[library.refines(a, b), library.refines(b, a)],
        "covering": library.covers(a, b) or library.covers(b, a),
    }


def counts(n: int) -> Json:
    return {"bell": str(library.bell(n)), "stirling": list(map(str, library.stirling_numbers(n)))}


def enumeration(n: int, offset: int, limit: int) -> Json:
    return _page(library.enumerate_partitions(n, offset, limit), offset, library.bell(n))


def shells(base: Written, metric: str) -> Json:
    around = Neighbourhoods(base, metric)
    figures = enumerate(zip(around.radii.tolist(), around.sizes.tolist(), strict=True))
    return {
        "items": [{"shell": shell, "distance": radius, "size": size} for shell, (radius, size) in figures]
    }


def members(base: Written, metric: str, shell: int, offset: int, limit: int) -> Json:
    around = Neighbourhoods(base, metric)
    return _page(around.members(shell, offset, limit), offset, around.sizes.item(shell))


def probability(partition: Written, psi: float, **prior: Any) -> Json:
    return _prior(**prior).probability(partition, psi)


def distribution(psi: float, **prior: Any) -> Json:
    return _prior(**prior).distribution(psi)


def draws(psi: float, count: int, **options: Any) -> Json:
    prior = _prior(**options)
    drawn = prior.draws(psi, count)
    return {
        "exact": prior.exact,
        "items": [each.blocks for each in drawn],
        **distances(prior.base, drawn, prior.metric),
    }


def solved_psi(within: float, probability: float, **prior: Any) -> Json:
    return _prior(**prior).solve_psi(within, probability)


def _prior(baseline: Json, **options: Any) -> CenteredPrior:
    return CenteredPrior(baseline=Baseline(**baseline), **options)


def _page(found: list[Partition], offset: int, total: int) -> Json:
    end = offset + len(found)
    return {"total": total, "items": [each.blocks for each in found], "next": end if end < total else None}
