"""A learned network, and what can be asked of it."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from orienteer import networks
from orienteer.client.transport import Transport
from orienteer.json_types import Json

if TYPE_CHECKING:
    import networkx
    import pandas
    import pyagrum

Values = Mapping[str, str | float]


class Result:
    """Exports, queries and the pyAgrum network come from the service, and so from the job's latest graph."""

    def __init__(self, data: Json, transport: Transport, job_path: str) -> None:
        self._data, self._transport, self._job_path = data, transport, job_path
        self.variables: list[str] = data["variables"]
        self.edges: list[Json] = data["edges"]
        self.conflicts: list[Json] = data["conflicts"]
        self.warnings: list[str] = data["warnings"]
        self.provisional: bool = data["provisional"]
        """True while the job waits for answers."""

    def __repr__(self) -> str:
        return f"<Result: {len(self.variables)} variables, {len(self.edges)} edges>"

    def _repr_svg_(self) -> str:
        return self.export("svg").decode()

    def to_dict(self) -> Json:
        return self._data

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """An undirected edge becomes two arcs with `directed=False`."""
        return networks.to_networkx(self._data)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row an edge."""
        return networks.edge_frame(self._data)

    def to_pyagrum(self) -> "pyagrum.BayesNet":
        """The network fitted to the job's table."""
        return networks.to_pyagrum(self.export("xmlbif"))

    def export(self, format: str) -> bytes:
        """The content of a file in one of the formats of `orienteer.networks.export`."""
        return self._transport.call("GET", f"{self._job_path}/export/{format}").content

    def save(self, path: str | PathLike[str]) -> None:
        """Write the export that the path's extension names."""
        Path(path).write_bytes(self.export(networks.format_for(Path(path))))

    def query(
        self,
        target: str,
        evidence: Values | None = None,
        do: Values | None = None,
        bins: Mapping[str, int | Sequence[float]] | None = None,
    ) -> Json:
        """The distribution of `target` on seeing `evidence` and on setting `do`.

        `bins` chooses, for this query alone, how many bins a numeric variable has or where they are cut.
        An unknown name, or a number outside the data, is refused with status 422.

        >>> result.query("rejected", do={"mixing_time": "long"})["probabilities"]  # doctest: +SKIP
        """
        return self._ask("query", target=target, evidence=dict(evidence or {}), do=dict(do or {}), bins=bins)

    def effect(
        self,
        cause: str,
        outcome: str,
        values: Sequence[str | float] | None = None,
        *,
        state: str | float | None = None,
        steps: int | None = None,
        curve: bool = False,
    ) -> Json:
        """How much `outcome` changes as `cause` is set to the second of `values` in place of the first.

        The parameters and the reply are those of `orienteer.effects.effect`. An unknown name, or a value
        outside the data, is refused with status 422.

        >>> result.effect("price", "sales", (20, 21))["interval"]  # doctest: +SKIP
        """
        pair = None if values is None else list(values)
        return self._ask(
            "effect", cause=cause, outcome=outcome, values=pair, state=state, steps=steps, curve=curve
        )

    def drivers(self, outcome: str, *, state: str | float | None = None) -> Json:
        """The effects on `outcome` of its causes, the largest first, as from `orienteer.effects.drivers`.

        >>> [one["summary"] for one in result.drivers("rejected")["drivers"]]  # doctest: +SKIP
        """
        return self._ask("drivers", outcome=outcome, state=state)

    def _ask(self, route: str, **body: object) -> Json:
        given = {name: value for name, value in body.items() if value is not None}
        # Values often come out of a DataFrame, as NumPy's scalars.
        plain = json.loads(json.dumps(given, default=lambda value: value.tolist()))
        return self._transport.call("POST", f"{self._job_path}/{route}", json=plain).json()
