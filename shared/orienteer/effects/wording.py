"""An effect in a sentence, with no more digits than its interval can bear."""

import math
from collections.abc import Sequence

from orienteer.effects.replies import Case, Drivers, Effect, Level
from orienteer.tables.numerals import number_text


def level_text(level: Level) -> str:
    return (
        f"“{level}”"
        if isinstance(level, str)
        else number_text(float(f"{level:.6g}") if abs(level) < 1e4 else round(level, 2))
    )


def figure(value: float, effect: Effect, signed: bool = True) -> str:
    """A change in the effect's outcome. That of a chance is in percentage points."""
    if not value:
        return "0"
    scale = 1 if effect["state"] is None else 100
    low, high = effect["interval"] or (0, value)
    width = scale * max(high - low, abs(effect["estimate"] or 0) / 1000) or abs(scale * value) or 1
    digits = 1 - math.floor(math.log10(width))
    digits = max(digits, 0 if scale == 1 else 1)
    return f"{scale * value:{'+' if signed else ''}z,.{digits}f}".replace("-", "\u2212")


def amount(value: float, effect: Effect) -> str:
    """A mean of the effect's outcome, or a chance."""
    return figure(value, effect, signed=False) + "%" * (effect["state"] is not None)


def span(interval: Sequence[float], effect: Effect) -> str:
    return f"{figure(interval[0], effect)} to {figure(interval[1], effect)}"


def measure(effect: Effect | Drivers) -> str:
    """What the outcome's figures are of."""
    state, outcome = effect["state"], effect["outcome"]
    return outcome if state is None else f"the chance that {outcome} is {level_text(state)}"


def sentence(effect: Effect) -> str:
    first, second = map(level_text, effect["values"])
    change = f"{effect['cause']} from {first} to {second}"
    steps, estimate, interval = effect["steps"], effect["estimate"], effect["interval"]
    what = measure(effect) + (f", {steps} step{'s' * (steps > 1)} later," if steps else "")
    if estimate is None or interval is None:
        return f"This table cannot tell what changing {change} does to {what.rstrip(',')}."
    if interval == [0, 0] and not effect["ask"]:
        return f"Changing {change} leaves {what} as it is."
    points = "" if effect["state"] is None else " points"
    if effect["ask"]:
        return (
            f"Changing {change} moves {what} by {span(interval, effect)}{points} (95% interval). The answer "
            f"hangs on a doubtful link, between {' and '.join(effect['ask'])}."
        )
    size, within = figure(abs(estimate), effect, signed=False), f"(95% interval {span(interval, effect)})"
    if not estimate:
        return f"Changing {change} most likely leaves {what} as it is {within}."
    if interval[0] <= 0 <= interval[1]:
        verb = "raise" if estimate > 0 else "lower"
        return f"Changing {change} may {verb} {what} by {size}{points}, or may do nothing {within}."
    return f"Changing {change} {'raises' if estimate > 0 else 'lowers'} {what} by {size}{points} {within}."


def robustness_sentence(effect: Effect) -> str | None:
    """How strong a hidden cause would have to be, if there is one clear figure to undo."""
    share, interval = effect["robustness"], effect["interval"]
    if not effect["settled"] or share is None or interval is None or interval[0] <= 0 <= interval[1]:
        return None
    return (
        f"To undo this effect, something outside the table would have to account for "
        f"{share:.{int(share < 0.1)}%} of what is left unexplained in both {effect['cause']} and "
        f"{effect['outcome']}."
    )


def unknowable(cause: str, outcome: str) -> str:
    return (
        f"Something outside the table seems to drive {cause!r} together with {outcome!r} or one of its "
        "causes, and no column can stand in for it. Measure it, or try the change on cases chosen at random."
    )


def no_path(cause: str, outcome: str) -> str:
    return (
        f"The graph has no path from {cause!r} to {outcome!r}. A weak link may not be drawn, so the "
        f"effect was estimated all the same, on the assumption that {outcome!r} does not affect {cause!r}."
    )


def assumption(case: Case) -> str:
    """What a case takes to be so."""
    return ", ".join(f"{cause} affects {effect}" for cause, effect in case["arcs"])


def reservation(effect: Effect) -> str:
    """What to know of an effect that is shown in one line among others."""
    steps, other = effect["steps"], [name for name in effect["ask"] or () if name != effect["cause"]]
    notes = [f"{steps} step{'s' * (steps > 1)} later"] if steps else []
    notes += ["for some rows only"] if effect["narrowed"] else []
    return "; ".join([*notes, *(f"hangs on its link with {name}" for name in other)])
