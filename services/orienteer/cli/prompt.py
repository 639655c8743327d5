"""One question put to the person at the terminal. It talks on standard error, which leaves `--json` clean."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import click

from orienteer.cli.terminal import remark
from orienteer.json_types import Json

UNDO: Json = {"undo": True}
"""Given in place of an answer by one who wants their last one back."""

_HOW = {
    "fixed": "Give their numbers, as in `1 3`, or 0 for none.",
    "order": "Give their numbers, causes first, as in `3 1=4 2`. `=` ties two. Leave out any in doubt.",
}


def ask(
    variables: Sequence[str],
    text: str,
    reason: str,
    descriptions: Mapping[str, str],
    kind: str = "pair",
    lag: int = 0,
    undoable: bool = False,
) -> Json | None:
    """The answer as the learner and the API take it, or None if the person would rather stop."""
    remark("")
    remark(text, bold=True)
    offer = partial(_offer_pair, lag) if kind == "pair" else partial(_offer_many, kind)
    read = offer(variables, reason, descriptions)
    others: dict[str, Json | None] = {"q": None} | ({"u": UNDO} if undoable else {})
    if undoable:
        remark("   u  take my last answer back")
    remark("   q  stop for now")

    def understand(typed: str) -> Json | None:
        typed = typed.strip().lower()
        return others[typed] if typed in others else read(typed)

    try:
        answer: Json | None = click.prompt("Your answer", value_proc=understand, err=True)
        if answer is None or answer is UNDO or answer["answer"] == "unknown":
            return answer
        percent = click.prompt("How sure, from 50 to 100%", default="90", value_proc=_percent, err=True)
    except click.Abort:  # Ctrl-C, or the end of the input
        remark("")
        return None
    return {**answer, "probability": percent / 100}


def _offer_pair(
    lag: int, variables: Sequence[str], reason: str, descriptions: Mapping[str, str]
) -> Callable[[str], Json]:
    first, second = variables
    pair: Json = {"from": first, "to": second}
    choices = {
        "1": (f"{first} affects {second}", pair | {"answer": "direction"}),
        "2": (f"{second} affects {first}", {"from": second, "to": first, "answer": "direction"}),
        "3": ("they are not directly related", pair | {"answer": "unrelated"}),
        "4": ("I don't know", pair | {"answer": "unknown"}),
        "5": ("something that was not recorded drives both", pair | {"answer": "hidden_cause"}),
    }
    if lag:  # time settles the direction
        yes = f"{first} affects {second} that much later", choices["1"][1]
        choices = {"1": yes, "3": ("not directly", choices["3"][1]), "4": choices["4"]}
        choices = {key: (label, answer | {"lag": lag}) for key, (label, answer) in choices.items()}
    for name in variables:
        if name in descriptions:
            remark(f"  {name}: {descriptions[name]}")
    remark(f"  {reason}", dim=True)
    remark("")
    for key, (label, _) in choices.items():
        remark(f"   {key}  {label}")
    return lambda typed: choices[click.Choice(list(choices))("4" if typed == "?" else typed)][1]


def _offer_many(
    kind: str, variables: Sequence[str], reason: str, descriptions: Mapping[str, str]
) -> Callable[[str], Json]:
    remark(f"  {reason}", dim=True)
    remark(f"  {_HOW[kind]}")
    remark("")
    for number, name in enumerate(variables, 1):
        remark(
            f"  {number:2}  {name}: {descriptions[name]}" if name in descriptions else f"  {number:2}  {name}"
        )
    remark("   ?  I don't know")
    return lambda typed: {"kind": kind, "variables": list(variables)} | _about_many(kind, variables, typed)


def _about_many(kind: str, variables: Sequence[str], typed: str) -> Json:
    if typed == "?":
        return {"answer": "unknown"}
    if (kind, typed) == ("fixed", "0"):
        return {"answer": kind, "fixed": []}
    number = click.IntRange(1, len(variables))
    words = "=".join(part.strip() for part in typed.replace(",", " ").split("=")).split()
    groups = [[variables[number(each) - 1] for each in word.split("=")] for word in words]
    names = [name for group in groups for name in group]
    if len(set(names)) < len(names):
        raise click.BadParameter("Give each number once.")
    if len(names) < (1 if kind == "fixed" else 2):
        raise click.BadParameter(_HOW[kind])
    return {"answer": kind} | ({"fixed": names} if kind == "fixed" else {"groups": groups})


def _percent(text: str) -> float:
    return click.FloatRange(50, 100)(text.strip().removesuffix("%"))
