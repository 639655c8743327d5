"""Questions about one pair: whether they are linked, and which way."""

from collections.abc import Iterator

from orienteer.graphs.marks import DEFINITIVE, LINE, NONE, Pair, link_of
from orienteer.learning.questions.doubt import Doubt
from orienteer.learning.questions.proposal import Proposal
from orienteer.learning.settling import HORIZON


def gains(doubt: Doubt) -> dict[Pair, float]:
    """For each pair, lower number first: its expected errors, and those of the edges that would follow."""
    gain = {
        pair: (errors + doubt.of_direction.get(pair, 0.0)) * doubt.weight(pair)
        for pair, errors in doubt.of_link.items()
    }
    for arc, followed in doubt.followers.items():
        gain[link_of(*arc)] += doubt.chances.item(arc) * doubt.directions(followed)
    return gain


def best_first(doubt: Doubt, least: float) -> Iterator[Proposal]:
    gain = {pair: errors for pair, errors in gains(doubt).items() if errors >= least}
    for pair in sorted(gain, key=lambda pair: (-round(gain[pair], 6), pair)):
        yield Proposal("pair", pair, gain[pair], _reason(doubt, pair))


def by_maximin(doubt: Doubt) -> Iterator[Proposal]:
    """The paper ranks the undirected edges by how many others even the less helpful answer would settle."""
    gain, settled = gains(doubt), {(a, b): _settled(doubt, a, b) for a, b in doubt.followers if a < b}
    for pair in sorted(settled, key=lambda pair: (-settled[pair][0], -sum(settled[pair]), pair)):
        if doubt.weight(pair):
            yield Proposal("pair", pair, gain[pair], _undirected_reason(*settled[pair]))


def _settled(doubt: Doubt, a: int, b: int) -> list[int]:
    """How many other edges follow from each direction of this one, the fewer first."""
    return sorted(len(doubt.followers[arc]) for arc in ((a, b), (b, a)))


def _undirected_reason(least: int, most: int) -> str:
    reason = "The data show that these two are linked, but cannot tell which is the cause."
    if not most:
        return reason
    amount = f"{most}" if least == most else f"{least} to {most}" if least else f"up to {most}"
    amount += " or more" * (most == HORIZON)
    return f"{reason} Your answer settles {amount} other {'link' if most == 1 else 'links'} too."


def _reason(doubt: Doubt, pair: Pair) -> str:
    a, b = pair[::-1] if doubt.marks[pair[::-1]] == DEFINITIVE else pair
    mark, backwards = doubt.marks[a, b], doubt.chances[b, a]
    link = min(doubt.chances[a, b] + backwards, 1)
    if_linked = doubt.finding.hidden_chance(a, b)
    hidden = link * if_linked
    if if_linked > 0.5 or hidden > max(1 - link, backwards):
        return f"They go together, but there is a {hidden:.0%} chance that something unrecorded drives both."
    if mark == NONE:
        return f"The graph has no link here, but the data hint at one, with a {max(link, 0.01):.0%} chance."
    if mark == LINE and link > 0.75:
        return _undirected_reason(*_settled(doubt, a, b))
    if mark == LINE or 1 - link > backwards:
        return f"The evidence for this link is weak: there is a {1 - link:.0%} chance of none."
    return f"The direction is in doubt, with a {backwards:.0%} chance that it is backwards."
