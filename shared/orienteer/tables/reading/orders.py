"""Finds the order in a column's labels: numbers, ranges, numbered labels and the words of rating scales."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from orienteer.tables.numerals import FEW_NUMBERS, parse_number

Span = tuple[float, float]
"""Where a label starts and ends on its scale."""

_MOST_STEPS = 40
_LADDERS = [
    {word: rank for rank, step in enumerate(ladder.split(" < ")) for word in step.split("|")}
    for ladder in (
        "no|none|zero|absent < trace|minimal < mild|slight|light|minor < moderate|medium"
        " < severe|heavy|major|serious < critical|extreme|profound < fatal",
        "no|none < few|little|a little < some|partial < many|much|a lot|marked < most < all|full|complete",
        "never < almost never < rarely|seldom < occasionally < sometimes < often|frequently|regularly"
        " < very often|usually < almost always < always",
        "never < yearly|annually < quarterly < monthly < weekly < daily < hourly",
        "not at all < slightly|a little < somewhat < moderately < quite|quite a bit < very|a lot < extremely",
        "terrible|awful < very poor|very bad < poor|bad < below average < fair < average|ok|okay|neutral"
        " < above average < good < very good < great < excellent < outstanding",
        "xxs < xs < s < m < l < xl < xxl < xxxl",
        "first < second < third < fourth < fifth < sixth < seventh < eighth < ninth < tenth",
        "zero|none < one < two < three < four < five < six < seven < eight < nine < ten < eleven < twelve",
        "i < ii < iii < iv < v < vi < vii < viii < ix < x",
        "bronze < silver < gold < platinum < diamond",
        "beginner|novice < intermediate < advanced < expert",
        "infant < child < teen|teenager|adolescent < young adult < adult < senior|elderly",
        "freezing < cold < cool < mild < warm < hot",
        "underweight < normal|healthy < overweight < obese",
        "none < primary|elementary < secondary|high school < some college < college|bachelor|bachelors"
        "|tertiary|university < master|masters < doctorate|phd",
        "monday|mon < tuesday|tue|tues < wednesday|wed < thursday|thu|thur|thurs < friday|fri"
        " < saturday|sat < sunday|sun",
        "january|jan < february|feb < march|mar < april|apr < may < june|jun < july|jul < august|aug"
        " < september|sep|sept < october|oct < november|nov < december|dec",
    )
]
_OPPOSITES = [
    pair.split("/")
    for pair in (
        *("low/high", "lo/hi", "lower/higher", "lower/upper", "small/large", "small/big", "short/long"),
        *("short/tall", "slow/fast", "weak/strong", "young/old", "early/late", "light/heavy", "less/more"),
        *("bad/good", "poor/good", "worse/better", "negative/positive", "decreased/increased", "easy/hard"),
        *("easy/difficult", "disagree/agree", "dissatisfied/satisfied", "unsatisfied/satisfied"),
        *("unlikely/likely", "unimportant/important", "unhappy/happy", "oppose/support", "oppose/favor"),
        *("disapprove/approve", "liberal/conservative", "below average/above average"),
    )
]
_STRENGTHS = {
    **dict.fromkeys(("slightly", "a little"), 1),
    **dict.fromkeys(("somewhat", "fairly", "moderately", "rather", "tend to"), 2),
    "": 3,
    **dict.fromkeys(("very", "v", "strongly", "much", "extra"), 4),
    **dict.fromkeys(("extremely", "completely", "totally"), 5),
}
_MIDDLE = re.compile(
    r"med|medium|mid|middle|moderate|average|avg|normal|neutral|intermediate|same|unchanged|undecided"
    r"|neither( \w+ nor \w+)?"
)
_NOTHING = ("none", "zero", "never", "no")
_NUMBER = r"(-?inf|-?[$€£]?[0-9][0-9,]*(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?k?)"
_UNIT = r"(?: ?(?:%|[a-z/]{1,10}\.?))??"
_BETWEEN = re.compile(rf"[(\[]?{_NUMBER}{_UNIT} ?(?:-|\u2013|to|, ?|to <) ?{_NUMBER}[)\]]?{_UNIT}")
_BELOW = re.compile(
    rf"(?:<=?|≤|under|below|less than|fewer than|up to) ?{_NUMBER}{_UNIT}"
    rf"|{_NUMBER}{_UNIT} (?:or|and) (?:less|fewer|under|below|younger)"
)
_ABOVE = re.compile(
    rf"(?:>=?|≥|over|above|more than|at least) ?{_NUMBER}{_UNIT}"
    rf"|{_NUMBER}{_UNIT} ?(?:\+|plus|(?:or|and) (?:more|over|above|older|up)){_UNIT}"
)
_EXACTLY = re.compile(rf"{_NUMBER}{_UNIT}")
_NUMBERED = re.compile(r"\(?([0-9]{1,2})(?:st|nd|rd|th|[.):=_ -])(?![0-9]).*")
_RANKED = re.compile(r"(?:stage|grade|level|class|tier|phase|rank|band|quartile|quintile|decile) ?(\w+)")


def find_order(states: Sequence[str]) -> list[int] | None:
    """The indices of `states` from the least to the most, or None if they have no evident order."""
    if not 2 <= len(states) <= _MOST_STEPS:
        return None
    numbers = [parse_number(state, ".") for state in states]
    if None not in numbers:  # many different numbers that are kept as states are labels, such as shops
        return _sorted([_point(number) for number in numbers]) if len(states) <= FEW_NUMBERS else None
    texts = [state.casefold() for state in states]
    words = [re.sub(r"[-_. ]+", " ", text).replace("'", "").strip() for text in texts]
    readings: list[tuple[Callable[[str], Span | None], list[str]]] = [(_range, texts), (_numbered, texts)]
    readings += [(_on_ladder(ladder), words) for ladder in _LADDERS if words[0] in ladder]
    readings += [(_between(*pair), words) for pair in _OPPOSITES if any(pair[1] in word for word in words)]
    for read, labels in readings:
        if read(labels[0]) and (order := _sorted([read(label) for label in labels])):
            return order
    return None


def _sorted(spans: Sequence[Span | None]) -> list[int] | None:
    """None unless each label has a place, and no two overlap."""
    placed = sorted((span, at) for at, span in enumerate(spans) if span)
    if len(placed) < len(spans) or any(a == b or a[1] > b[0] for (a, _), (b, _) in pairwise(placed)):
        return None
    return [at for _, at in placed]


def _point(place: float | None) -> Span | None:
    return None if place is None else (place, place)


def _range(text: str) -> Span | None:
    if text in _NOTHING:
        return (-math.inf, -math.inf)
    for pattern in (_BELOW, _ABOVE, _EXACTLY, _BETWEEN):
        if match := pattern.fullmatch(text):
            ends = [_amount(group) for group in match.groups() if group]
            low = -math.inf if pattern is _BELOW else ends[0]
            high = math.inf if pattern is _ABOVE else ends[-1]
            if low <= high:
                return low, high
    return None


def _amount(text: str) -> float:
    number = float(text) if text.endswith("inf") else parse_number(text.removesuffix("k"), ".")
    return math.nan if number is None else number * (1000 if text.endswith("k") else 1)


def _numbered(text: str) -> Span | None:
    if match := _NUMBERED.fullmatch(text) or _RANKED.fullmatch(text):
        ranks = (ladder[match[1]] for ladder in _LADDERS if match[1] in ladder)
        return _point(int(match[1]) if match[1].isdecimal() else next(ranks, None))
    return None


def _on_ladder(ladder: dict[str, int]) -> Callable[[str], Span | None]:
    return lambda word: _point(ladder.get(word))


def _between(less: str, more: str) -> Callable[[str], Span | None]:
    """Reads a scale between two opposites, such as from "strongly disagree" to "strongly agree"."""
    places = {
        label.strip(): sign * strength
        for sign, word in ((-1, less), (1, more))
        for adverb, strength in _STRENGTHS.items()
        for label in (f"{adverb} {word}", f"{adverb}{word}", f"{word} {adverb}")
    }
    places |= {f"not {more}": -3, f"not very {more}": -2, f"not too {more}": -2, f"not at all {more}": -5}
    places |= {f"medium {less}": -2, f"medium {more}": 2, f"{less} middle": -2, f"{more} middle": 2}
    places |= dict.fromkeys(_NOTHING, -6)
    return lambda word: _point(0 if _MIDDLE.fullmatch(word) else places.get(word))
