"""Reads Tetrad's knowledge files."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from orienteer.errors import InputError
from orienteer.tables.names import tidy

_SECTION = re.compile(
    r"addtemporal|tierstructure\b|(forbid|require)direct|(forbidden|required)group", re.IGNORECASE
)
_TIER = re.compile(r"([0-9]{1,6})([-*]{0,2})(?:[\s,]+(.*))?")
_MOST_ARCS = 100_000

Line = tuple[int, str]


def tetrad_knowledge(text: str, variables: Iterable[str], spell: Callable[[str], str]) -> dict[str, Any]:
    """`spell` gives the variable that a name stands for, or refuses it."""
    reader = _Reader(sorted(variables), spell, commas=bool(re.search(r"(?im)^\s*/knowledge.*comma", text)))
    sections: list[tuple[str, list[Line]]] = []
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if start := _SECTION.match(line):
            sections.append((start[0].lower(), []))
        elif line and not line.startswith(("/", "#")):
            if not sections:
                raise _fault((number, line), "stands before any section, such as addtemporal")
            sections[-1][1].append((number, line))
    knowledge: dict[str, Any] = {"tiers": [], "forbidden": [], "statements": []}
    temporal = [line for heading, lines in sections if heading == "addtemporal" for line in lines]
    knowledge["tiers"] = reader.tiers(temporal, knowledge["forbidden"])
    for heading, lines in sections:
        if heading == "tierstructure":
            knowledge.setdefault("orders", []).append({"groups": reader.tiers(lines, knowledge["forbidden"])})
        elif heading != "addtemporal":
            arcs = knowledge["forbidden" if heading.startswith("forbid") else "statements"]
            for causes, effects in (reader.groups if heading.endswith("group") else reader.pairs)(lines):
                _add(arcs, causes, effects)
    return {key: entries for key, entries in knowledge.items() if entries}


def _fault(line: Line, problem: str) -> InputError:
    return InputError(f"Line {line[0]} {problem}: {line[1][:80]!r}.", "knowledge")


def _add(arcs: list[dict[str, str]], causes: list[str], effects: list[str]) -> None:
    if len(arcs) + len(causes) * len(effects) > _MOST_ARCS:
        raise InputError(f"The file states more than the limit of {_MOST_ARCS:,} arcs.", "knowledge")
    arcs += [{"from": cause, "to": effect} for cause, effect in product(causes, effects) if cause != effect]


class _Reader:
    def __init__(self, variables: list[str], spell: Callable[[str], str], commas: bool) -> None:
        self.variables, self.spell, self.commas = variables, spell, commas

    def tiers(self, lines: list[Line], forbidden: list[dict[str, str]]) -> list[list[str]]:
        """A star bans arcs within the tier, and a dash those that skip the next one."""
        members, marks = defaultdict[int, list[str]](list), defaultdict[int, str](str)
        for line in lines:
            if not (match := _TIER.fullmatch(line[1])):
                raise _fault(line, "is neither a tier nor a pair of variables")
            members[int(match[1])] += self._all((line[0], match[3] or ""))
            marks[int(match[1])] += match[2]
        for tier, names in members.items():
            if "*" in marks[tier]:
                _add(forbidden, names, names)
            if "-" in marks[tier]:
                _add(
                    forbidden,
                    names,
                    [name for later in members if later > tier + 1 for name in members[later]],
                )
        return [list(dict.fromkeys(names)) for _, names in sorted(members.items()) if names]

    def pairs(self, lines: list[Line]) -> Iterable[tuple[list[str], list[str]]]:
        for line in lines:
            if len(words := self._words(line)) != 2:
                raise _fault(line, "is neither a tier nor a pair of variables")
            yield self._matching(words[0], line), self._matching(words[1], line)

    def groups(self, lines: list[Line]) -> Iterable[tuple[list[str], list[str]]]:
        if len(lines) % 2:
            raise _fault(lines[-1], "lists causes, and needs a line of effects after it")
        return zip(map(self._all, lines[::2]), map(self._all, lines[1::2]), strict=True)

    def _words(self, line: Line) -> list[str]:
        text = line[1]
        stated = "," if self.commas else "\t" if "\t" in text and " " in text.replace("\t ", "") else None
        separator = stated or (
            "," if "," in text and not any("," in name for name in self.variables) else " "
        )
        try:
            cells = next(
                csv.reader([text if stated else tidy(text)], delimiter=separator, skipinitialspace=True), []
            )
        except csv.Error as error:
            raise _fault(line, "is too long") from error
        return [tidy(cell) for cell in cells if tidy(cell)]

    def _all(self, line: Line) -> list[str]:
        return [name for word in self._words(line) for name in self._matching(word, line)]

    def _matching(self, word: str, line: Line) -> list[str]:
        if "*" not in word or word in self.variables:
            try:
                return [self.spell(word)]
            except InputError as error:
                raise InputError(f"Line {line[0]}: {error}", "knowledge") from error
        pattern = word.replace("[", "[[]").replace("?", "[?]")
        found = [name for name in self.variables if fnmatchcase(name, pattern)]
        found = found or [name for name in self.variables if fnmatchcase(name.casefold(), pattern.casefold())]
        if not found:
            raise _fault(line, f"holds {word!r}, which matches no column")
        return found
