"""A table of scores that threads share with no lock. A score is the same whichever computes it, to the last
bit."""

import numpy as np

from orienteer.compiled import bare_kernel, borrowing_kernel
from orienteer.statistics.bitsets import Words


def new_memo(entries: int, width: int) -> Words:
    return np.zeros((1 << min(entries.bit_length(), 23), width), np.uint64)


@bare_kernel
def scramble(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@bare_kernel
def arc_key(parent: int, child: int) -> np.uint64:
    return scramble(np.uint64(((child + 1) << 24) + parent + 1))


@borrowing_kernel
def set_key(child: int, candidates: np.uint64) -> np.uint64:
    return scramble(candidates + scramble(np.uint64(child + 1)))


@borrowing_kernel
def recall(memo: Words, key: np.uint64) -> float:
    """The score kept under `key`, or NaN. The two are stored XORed, so a half-written entry is a miss."""
    slot = key & np.uint64(len(memo) - 1)
    for way in range(4):
        bits = memo[slot ^ np.uint64(way), 1]
        if memo[slot ^ np.uint64(way), 0] ^ bits == key:
            return np.uint64(bits).view(np.float64)
    return np.nan


@borrowing_kernel
def remember(memo: Words, key: np.uint64, score: float) -> None:
    slot, bits = key & np.uint64(len(memo) - 1), np.float64(score).view(np.uint64)
    for way in range(4):
        if not memo[slot ^ np.uint64(way), 0]:
            slot ^= np.uint64(way)
            break
    memo[slot, 0], memo[slot, 1] = key ^ bits, bits
