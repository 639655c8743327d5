"""Tries whether a number tells more of another column by its ranks than as it is."""

from functools import cache

import numpy as np

from orienteer.arrays import Floats, Mask, Nodes, Singles
from orienteer.compiled import bare_kernel

LEAST_ROWS = 60


def advantages(raw: Floats, ranks: Floats, is_number: Mask, wanted: list[int]) -> Floats:
    """For each wanted number: how much more information it and its closest partner show on ranks, in nats a
    row and whichever is the effect. It is infinite if too few rows tell. Each column of the table is a
    line."""
    scales, partners = np.stack([ranks, raw], 1), _partners(ranks, is_number).tolist()

    @cache
    def advantage(at: int, partner: int) -> float:
        own, other = scales[at], scales[partner]
        if not (seen := ~np.isnan(own[1] + other[1])).all():
            own, other = own.compress(seen, 1), other.compress(seen, 1)
        if own.shape[1] < LEAST_ROWS:
            return np.inf
        if is_number[partner]:
            lines, room = np.empty((2, 2, 2, own.shape[1])), np.empty((own.shape[1] + 1, 4))
            for way, (effect, cause) in enumerate([(own, other), (other, own)]):
                lines[0, way] = effect
                fill_residuals(effect, cause, cause[1].argsort(), room, lines[1, way])
        else:
            states = other[0].astype(np.intp)
            means = np.array([np.bincount(states, line) for line in own]) / np.maximum(np.bincount(states), 1)
            lines = np.array([[own], [own - means[:, states]]])
        whole, left = _entropies(lines)
        on_ranks, as_it_is = (whole - left).max(0).tolist()
        return float(on_ranks - as_it_is)

    pairs = ((at, partners[at]) for at in wanted)
    return np.array([advantage(*sorted(pair) if is_number[pair[1]] else pair) for pair in pairs])


def _partners(ranks: Floats, is_number: Mask) -> Nodes:
    """For each number, the column that explains most of it by a parabola or by its states."""
    filled = np.where(np.isnan(ranks), 0, ranks).astype(np.float32)
    targets = _standard(filled)
    explained = (targets @ targets.T) ** 2 + (targets @ _standard(np.square(filled)).T) ** 2
    for at in np.flatnonzero(~is_number):
        members = (ranks[at] == np.unique(ranks[at])[:, None]).astype(np.float32)
        sums = members @ targets.T / np.sqrt(np.maximum(members.sum(1, keepdims=True), 1))
        explained[:, at] = (sums**2).sum(0) - len(members) / ranks.shape[1]
    np.fill_diagonal(explained, -1)
    return explained.argmax(1)


def _standard(lines: Singles) -> Singles:
    centred = lines - lines.mean(1, keepdims=True)
    return centred / np.sqrt(np.maximum(np.vecdot(centred, centred), 1e-24))[:, None]


@bare_kernel
def fill_residuals(effects: Floats, causes: Floats, order: Nodes, sums: Floats, left: Floats) -> None:
    """On each scale, what is left by a line through each point's neighbours. `order` sorts the causes."""
    count, reach = len(order), len(order) // 12 + 5
    for scale in range(len(effects)):
        effect, cause = effects[scale], causes[scale]
        origin, level = cause[order[count // 2]], effect[order[0]]
        sums[0] = 0
        for at, row in enumerate(order):
            x, y = cause[row] - origin, effect[row] - level
            sums[at + 1, 0], sums[at + 1, 1] = sums[at, 0] + x, sums[at, 1] + y
            sums[at + 1, 2], sums[at + 1, 3] = sums[at, 2] + x * x, sums[at, 3] + x * y
        for at, row in enumerate(order):
            low, high = max(at - reach, 0), min(at + reach + 1, count)
            share = 1 / (high - low)
            x, y = (sums[high, 0] - sums[low, 0]) * share, (sums[high, 1] - sums[low, 1]) * share
            spread = (sums[high, 2] - sums[low, 2]) * share - x * x
            together = (sums[high, 3] - sums[low, 3]) * share - x * y
            slope = together / spread if spread > 1e-12 * (x * x + 1e-200) else 0.0
            left[scale, at] = effect[row] - level - y - slope * (cause[row] - origin - x)


def _entropies(lines: Floats) -> Floats:
    """From the spacings of the sorted values (Vasicek, 1976). Unlike a correlation, an entropy less that of
    the residuals compares fairly between scales. This sorts the lines."""
    lines.sort()
    window = max(1, lines.shape[-1] // 40)
    spacings = lines[..., window:] - lines[..., :-window]
    np.maximum(spacings, 0.01 / spacings.shape[-1] * spacings.sum(-1, keepdims=True) + 1e-300, out=spacings)
    return np.log(spacings, out=spacings).sum(-1) / spacings.shape[-1]
