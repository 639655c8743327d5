"""The paper's figures as SVG: genji-mon symbols (Figure 1) and the Hasse diagram (Figures 2 to 4)."""

import math
from collections.abc import Sequence
from statistics import fmean
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from orienteer.errors import InputError
from orienteer.partitions.baselines import Baseline
from orienteer.partitions.counting import bell, enumerate_partitions
from orienteer.partitions.lattice import upper_covers
from orienteer.partitions.metrics import distances
from orienteer.partitions.neighbourhoods import grouped
from orienteer.partitions.notation import Partition, Written, numbered, partition
from orienteer.partitions.prior import CenteredPrior

MAX_HASSE_ITEMS = 5
MAX_SYMBOL_ITEMS = 12
MAX_SYMBOLS = bell(6)

_INK, _LINE, _ACCENT, _PAPER = "#14213d", "#aab3c2", "#d9480f", "#ffffff"
_DARK, _LIGHT = np.array([22, 58, 112]), np.array([238, 243, 250])
_UNITS = {
    "vi": "variation of information, in bits",
    "rank": "rank distance",
    "binder": "Binder distance, in pairs",
}
_MARGIN, _LEVEL, _BAR, _PITCH = 24, 110, 7, 13


def hasse_svg(
    base: Written | int, metric: str = "vi", psi: float | None = None, baseline: Baseline | None = None
) -> str:
    """The lattice of `base` items, or around a base partition: shaded by distance or, given psi, prior.

    Args:
        base: A number of items or a partition. At most 5 items.
        metric: `vi` (bits), `rank` (splits and merges) or `binder` (pairs).
        psi, baseline: The prior to shade by.

    Raises:
        InputError: There are too many items, or psi is given without a base partition.

    Example:
        >>> hasse_svg("1|234", psi=1).startswith("<svg")
        True
    """
    center = None if isinstance(base, int) else partition(base, "base")
    n = len(center.items) if center else base
    if n > MAX_HASSE_ITEMS:
        message = f"A Hasse diagram is drawn for at most {MAX_HASSE_ITEMS} items, not {n:,}."
        raise InputError(message, "base" if center else "n")
    if center is None and psi is not None:
        raise InputError("psi needs a base partition to centre the prior on.", "psi")
    nodes = enumerate_partitions(n)
    darkness, notes, captions = [0.0] * len(nodes), [""] * len(nodes), [f"The partitions of {n} items"]
    if center:
        key = _key(center)
        center = Partition(numbered(n), center.labels)
        darkness, notes, caption = _shading(center, nodes, metric, psi, baseline)
        captions = [caption, *key]

    box = max(52, 16 * n)
    links = [(lower, upper) for lower in nodes for upper in upper_covers(lower)]
    levels = _levels(nodes, links)
    width = max(640, (box + 10) * max(map(len, levels)) + 2 * _MARGIN)
    top = _MARGIN + 20 * len(captions) + 20
    spots = {
        node: (_MARGIN + (place + 0.5) / len(level) * (width - 2 * _MARGIN), top + depth * _LEVEL)
        for depth, level in enumerate(levels)
        for place, node in enumerate(level)
    }
    svg = _canvas(width, top + (n - 1) * _LEVEL + 20 + _MARGIN, captions[0])
    for line, caption in enumerate(captions):
        _text(svg, width / 2, _MARGIN + 20 * line + 4, caption, 14 if line == 0 else 12)
    for lower, upper in links:
        (x1, y1), (x2, y2) = spots[lower], spots[upper]
        colour = _ACCENT if center in (lower, upper) else _LINE
        _shape(svg, "line", x1=x1, y1=y1 - 19, x2=x2, y2=y2 + 19, stroke=colour)
    for node, dark, note in zip(nodes, darkness, notes, strict=True):
        x, y = spots[node]
        group = SubElement(svg, "g", {"class": "partition"})
        fill = "#{:02x}{:02x}{:02x}".format(*np.rint(_LIGHT + dark * (_DARK - _LIGHT)).astype(int))
        outline = {"stroke": _ACCENT, "stroke_width": 3} if node == center else {"stroke": _LINE}
        _shape(group, "rect", x=x - box / 2, y=y - 19, width=box, height=38, rx=7, fill=fill, **outline)
        ink = _PAPER if dark > 0.58 else _INK
        _text(group, x, y + (-2 if note else 5), str(node), 14, ink)
        if note:
            _text(group, x, y + 13, note, 11, ink)
    return tostring(svg, "unicode")


def _shading(
    center: Partition, nodes: list[Partition], metric: str, psi: float | None, baseline: Baseline | None
) -> tuple[list[float], list[str], str]:
    """Each node's darkness from 0 to 1 and its figure, and the caption."""
    if psi is None:
        radii, shells = grouped(distances(center, nodes, metric))
        caption = f"Distance from {center}: {_UNITS[metric]}. Darker is nearer."
        return (1 - shells / max(1, len(radii) - 1)).tolist(), [f"{r:.3g}" for r in radii[shells]], caption
    prior = CenteredPrior(center, metric, baseline)
    chances = [prior.probability(node, psi)["probability"] for node in nodes]
    caption = f"Prior around {center}: {prior.baseline.name}, {metric}, psi {psi:g}. Darker is likelier."
    return [math.sqrt(chance / max(chances)) for chance in chances], [f"{c:.2g}" for c in chances], caption


def _levels(nodes: list[Partition], links: list[tuple[Partition, Partition]]) -> list[list[Partition]]:
    """The nodes from the top down, each level ordered to lie under the nodes that cover it."""
    levels: list[list[Partition]] = []
    place: dict[Partition, int] = {}
    for blocks in numbered(len(nodes[0].items)):
        level = [node for node in nodes if len(node.blocks) == blocks]
        level.sort(key=lambda node: fmean([place[upper] for lower, upper in links if lower is node] or [0]))
        place.update({node: index for index, node in enumerate(level)})
        levels.append(level)
    return levels


def _key(named: Partition) -> list[str]:
    """A line that says which item each number stands for, unless they are the numbers themselves."""
    if named.items == numbered(len(named.items)):
        return []
    names = ["".join(filter(str.isprintable, str(item)[:14])) for item in named.items]
    return [", ".join(f"{number} = {name}" for number, name in enumerate(names, 1))]


def genji_mon_svg(partitions: Sequence[Written] | int) -> str:
    """A symbol for each partition, or for all of that many items: a bar for each item, joined by block.

    Args:
        partitions: At most 203 of up to 12 items each, or a number of items up to 6.

    Raises:
        InputError: There are too many partitions or items.

    Example:
        >>> genji_mon_svg(["12|345", "135|24"]).startswith("<svg")
        True
    """
    if isinstance(partitions, int):
        if partitions > 6:
            raise InputError(f"All the symbols are drawn for at most 6 items, not {partitions:,}.", "n")
        partitions = enumerate_partitions(partitions)[::-1]
    if not 1 <= len(partitions) <= MAX_SYMBOLS:
        raise InputError(f"partitions must hold 1 to {MAX_SYMBOLS} partitions.", "partitions")
    symbols = [partition(written, f"partitions[{index}]") for index, written in enumerate(partitions)]
    n = max(len(symbol.items) for symbol in symbols)
    if n > MAX_SYMBOL_ITEMS:
        raise InputError(f"A symbol has at most {MAX_SYMBOL_ITEMS} items, not {n:,}.", "partitions")
    names = [str(Partition(numbered(len(symbol.items)), symbol.labels)) for symbol in symbols]
    across, tall = min(len(symbols), 13), _PITCH * max(5, n)
    cell_width, cell_height = max(_PITCH * n, 6 * max(map(len, names))) + 22, tall + 40
    rows = math.ceil(len(symbols) / across)
    svg = _canvas(across * cell_width + _MARGIN, rows * cell_height + _MARGIN, "Genji-mon symbols")
    for index, (symbol, name) in enumerate(zip(symbols, names, strict=True)):
        x, y = _MARGIN / 2 + (index % across + 0.5) * cell_width, _MARGIN + index // across * cell_height
        group = SubElement(svg, "g", {"class": "partition", "transform": f"translate({x:g} {y:g})"})
        _draw_symbol(group, symbol, tall)
        _text(group, 0, tall + 16, name, 11)
    return tostring(svg, "unicode")


def _draw_symbol(group: Element, symbol: Partition, tall: int) -> None:
    """Wider blocks stand taller, and a block that crosses another passes in front of it."""
    bars = (np.arange(len(symbol.items)) - (len(symbol.items) - 1) / 2) * _PITCH
    blocks = [np.flatnonzero(symbol.labels == label) for label in np.unique(symbol.labels)]
    covered = np.zeros(len(bars), int)
    for block in sorted(blocks, key=lambda block: (block[0] - block[-1], block[0])):
        span = slice(block[0], block[-1] + 1)
        depth = covered[span].max()
        covered[span] = depth + 1
        left, right, top = bars[block[0]] - _BAR / 2, bars[block[-1]] + _BAR / 2, depth * _PITCH
        _shape(group, "rect", x=left, y=top - 2, width=right - left, height=_BAR + 4, fill=_PAPER)
        _shape(group, "rect", x=left, y=top, width=right - left, height=_BAR, fill=_INK)
        for x in bars[block]:
            _shape(group, "rect", x=x - _BAR / 2, y=top, width=_BAR, height=tall - top, fill=_INK)


def _canvas(width: float, height: float, title: str) -> Element:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", viewBox=f"0 0 {width:g} {height:g}")
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}", "font-family": "sans-serif"}
    SubElement(svg, "title").text = title
    _shape(svg, "rect", width=width, height=height, fill=_PAPER)
    return svg


def _shape(parent: Element, tag: str, **attributes: object) -> Element:
    spelt = {
        name.replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
    }
    return SubElement(parent, tag, spelt)


def _text(parent: Element, x: float, y: float, text: str, size: int, ink: str = _INK) -> None:
    _shape(parent, "text", x=x, y=y, font_size=size, fill=ink, text_anchor="middle").text = text
