"""The three ways to write a partition, and the one way that it is held.

Users give a list of labels `[1, 2, 2, 2]`, a list of blocks `[["a"], ["b", "c", "d"]]`, or the paper's
`"1|234"`. Labels speak of the items 1 to N. Items are matched by their text, so 1 and "1" are one item.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from orienteer.errors import InputError
from orienteer.tables.names import listed

Labels = NDArray[np.int32]
Item = int | str
Written = Any
"""A partition in any of the three notations, or a `Partition`."""

_BLOCK_TYPES = (list, tuple, set, frozenset, np.ndarray, range)
_TEXT_HINT = " Each character is an item, unless there are commas, as in '1,2|10'."
_ARRAY_TYPES = (np.ndarray, pd.Series, pd.Index, pd.Categorical)


@dataclass(frozen=True, eq=False)
class Partition:
    items: Sequence[Item]
    labels: Labels
    """One for each item: not negative, not much larger than the number of items, perhaps with gaps."""

    @property
    def blocks(self) -> list[list[Item]]:
        """In the paper's order: by their first item."""
        blocks: dict[int, list[Item]] = {}
        for item, label in zip(self.items, self.labels.tolist(), strict=True):
            blocks.setdefault(label, []).append(item)
        return list(blocks.values())

    def __str__(self) -> str:
        comma = "" if all(len(str(item)) == 1 for item in self.items) else ","
        text = "|".join(comma.join(map(str, block)) for block in self.blocks)
        return text if comma in text else text + comma  # a comma is what marks items as words

    def __repr__(self) -> str:
        return f"Partition({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Partition) and self._as_sets() == other._as_sets()

    def __hash__(self) -> int:
        return hash(self._as_sets())

    def _as_sets(self) -> frozenset[frozenset[str]]:
        return frozenset(frozenset(map(str, block)) for block in self.blocks)


def partition(written: Written, field: str = "partition") -> Partition:
    """Read a partition in any notation. `field` names it in errors.

    Args:
        written: Labels for the items 1 to N, blocks of items, or text like `1|234` or `1,2|10`.
        field: What to call it in an error.

    Raises:
        InputError: It is empty, a label is missing, or two blocks overlap.

    Example:
        >>> partition(["x", "y", "y"]).blocks
        [[1], [2, 3]]
    """
    if isinstance(written, Partition):
        return written
    if isinstance(written, str):
        return _from_blocks(_blocks_of_text(written), field, _TEXT_HINT)
    if not isinstance(written, Collection) or isinstance(written, Mapping | pd.DataFrame) or not len(written):
        raise InputError(f"{field} must be a list of labels, a list of blocks or text like '1|234'.", field)
    if holds_blocks(written):
        return _from_blocks(written, field)
    labels = _encoded(written, field)
    return Partition(numbered(len(labels)), labels)


def numbered(count: int) -> range:
    return range(1, count + 1)


def holds_blocks(written: Iterable[Any]) -> bool:
    return isinstance(next(iter(written), None), _BLOCK_TYPES)


def aligned(written: Written, base: Partition, field: str) -> Labels:
    """The labels of a partition of the same items as `base`, in their order there."""
    other = partition(written, field)
    if other.items == base.items:
        return other.labels
    position = {str(item): index for index, item in enumerate(other.items)}
    wanted = dict.fromkeys(map(str, base.items))
    if position.keys() != wanted.keys():
        faults = {
            "lacks": [item for item in wanted if item not in position],
            "adds": [item for item in position if item not in wanted],
        }
        how = " and ".join(f"{fault} {listed(items)}" for fault, items in faults.items() if items)
        raise InputError(
            f"The partitions are of different items: {field} has {len(position):,} against "
            f"{len(wanted):,}, and {how}.",
            field,
        )
    return other.labels[[position[item] for item in wanted]]


def stacked(partitions: Sequence[Written] | NDArray[Any], base: Partition, field: str) -> Labels:
    """The aligned labels of many partitions, one in each row."""
    count = len(base.items)
    if is_label_array(partitions, 2) and base.items == numbered(np.shape(partitions)[1]):
        return np.array(partitions, np.int32, order="C")
    rows = [aligned(written, base, f"{field}[{index}]") for index, written in enumerate(partitions)]
    return np.array(rows, np.int32).reshape(len(rows), count)


def canonical(labels: NDArray[Any]) -> Labels:
    """The same partition with its blocks numbered 0, 1, ... in order of appearance."""
    return pd.factorize(labels)[0].astype(np.int32)


def is_label_array(written: Written, dimensions: int = 1) -> bool:
    """Whether it is an array of small integers, which are labels as they stand and need no hashing."""
    dtype = getattr(written, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in "iu" or written.ndim != dimensions:
        return False
    unsigned = np.asarray(written).view(dtype.str.replace("i", "u"))  # one pass checks both ends
    return bool(written.size and unsigned.max() <= min(written.shape[-1] + 64, np.iinfo(dtype).max))


def factorized(written: Collection[Any], field: str) -> tuple[Labels, list[Any]]:
    """Each label's place among the distinct labels, or -1 where it is missing, and those labels."""
    try:
        if isinstance(written, _ARRAY_TYPES):
            codes, distinct = pd.factorize(written)
            return codes.astype(np.int32), list(distinct)
        places = dict.fromkeys(written, -1)
    except TypeError:
        raise InputError(f"{field} mixes labels with blocks.", field) from None
    missing = pd.isna(np.fromiter(places, object, len(places)))
    distinct = list(compress(places, ~missing))
    places.update(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(places.__getitem__, written), np.int32, len(written)), distinct


def _encoded(written: Collection[Any], field: str) -> Labels:
    if is_label_array(written):
        return np.array(written, np.int32)
    labels, _ = factorized(written, field)
    if labels.min() < 0:
        raise InputError(f"Item {labels.argmin() + 1} of {field} has no label.", field)
    return labels


def _blocks_of_text(text: str) -> list[list[Item]]:
    """Each character is an item, unless commas or spaces separate them, as in "1,2|10,11"."""
    blocks = [block.strip() for block in text.split("|")]
    separated = any(re.search(r"[,\s]", block) for block in blocks)
    words = [re.findall(r"[^,\s]+" if separated else ".", block) for block in blocks]
    return [[int(word) if re.fullmatch("0|[1-9][0-9]{0,14}", word) else word for word in ws] for ws in words]


def _from_blocks(blocks: Iterable[Any], field: str, hint: str = "") -> Partition:
    found: dict[str, tuple[Item, int]] = {}
    for number, block in enumerate(blocks, 1):
        if not isinstance(block, _BLOCK_TYPES):
            raise InputError(f"{field} mixes labels with blocks.", field)
        if not len(block):
            raise InputError(f"Block {number} of {field} is empty.", field)
        for item in block:
            if isinstance(item, bool) or not isinstance(item, int | str | np.integer):
                raise InputError(f"Block {number} of {field} holds neither a name nor an integer.", field)
            if str(item) in found:
                first = found[str(item)][1]
                where = f"blocks {first} and {number} overlap" if first < number else f"block {first} repeats"
                raise InputError(
                    f"In {field}, {where}: item {listed([str(item)])} appears twice.{hint}", field
                )
            found[str(item)] = (item if isinstance(item, str) else int(item), number)
    ordered = sorted(found.values(), key=lambda entry: (isinstance(entry[0], str), entry[0]))
    items = [item for item, _ in ordered]
    labels = np.array([number - 1 for _, number in ordered], np.int32)
    return Partition(numbered(len(items)) if items == list(numbered(len(items))) else items, labels)
