"""One question put to the person at the terminal. It talks on standard error, which leaves `--json` clean."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from orienteer.cli.terminal import remark


def ask(
    variables: Sequence[str], text: str, reason: str, descriptions: Mapping[str, str]
) -> dict[str, Any] | None:
    """The answer as the learner takes it, or None if the person would rather stop."""
    first, second = variables
    choices = {
        "1": (f"{first} affects {second}", {"from": first, "to": second, "answer": "direction"}),
        "2": (f"{second} affects {first}", {"from": second, "to": first, "answer": "direction"}),
        "3": ("they are not directly related", {"from": first, "to": second, "answer": "unrelated"}),
        "4": ("I don't know", {"from": first, "to": second, "answer": "unknown"}),
    }
    remark("")
    remark(text, bold=True)
    for name in variables:
        if name in descriptions:
            remark(f"  {name}: {descriptions[name]}")
    remark(f"  {reason}", dim=True)
    remark("")
    for key, (label, _) in choices.items():
        remark(f"  {key}  {label}")
    remark("  q  stop for now")
    try:
        key = click.prompt("Your answer", type=click.Choice([*choices, "q"], case_sensitive=False), err=True)
        if key == "q":
            return None
        answer = choices[key][1]
        if answer["answer"] == "unknown":
            return answer
        percent = click.prompt("How sure, from 50 to 100%", default="90", value_proc=_percent, err=True)
    except click.Abort:  # Ctrl-C, or the end of the input
        remark("")
        return None
    return {**answer, "probability": percent / 100}


def _percent(text: str) -> float:
    return click.FloatRange(50, 100)(text.strip().removesuffix("%"))
