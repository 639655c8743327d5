"""A learned network, and what can be asked of it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from orienteer import networks
from orienteer.client.transport import Transport, without_gaps
from orienteer.json_types import Json

if TYPE_CHECKING:
    import networkx
    import pandas
    import pyagrum

Values = Mapping[str, str | float]


class Result:
    """A job's network, as `Job.result` gives it.

    Exports, queries, effects and the pyAgrum network come from the service, which uses the latest graph.
    """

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
        """The result's JSON, which the library's functions take as they take its own Result.

        Example:
            >>> result.to_dict()["check"]  # doctest: +SKIP
        """
        return self._data

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """The graph, as `orienteer.networks.to_networkx` gives it.

        Raises:
            ImportError: networkx is not installed.

        Example:
            >>> list(result.to_networkx().predecessors("rejected"))  # doctest: +SKIP
        """
        return networks.to_networkx(self._data)

    def to_pandas(self) -> "pandas.DataFrame":
        """The edges, one a row.

        Raises:
            ImportError: pandas is not installed.

        Example:
            >>> result.to_pandas().query("direction < 0.9")  # doctest: +SKIP
        """
        return networks.edge_frame(self._data)

    def to_pyagrum(self) -> "pyagrum.BayesNet":
        """The network fitted to the job's table.

        Raises:
            ServiceError: Its probability tables would be too large.

        Example:
            >>> result.to_pyagrum().cpt("rejected")  # doctest: +SKIP
        """
        return networks.to_pyagrum(self.export("xmlbif"))

    def export(self, format: str) -> bytes:
        """The content of a file.

        Args:
            format: One of bif, xmlbif, dot, graphml, node-link, csv, svg, png and json.

        Raises:
            ServiceError: The format is unknown, or the network is too large for it.

        Example:
            >>> result.export("dot").decode()  # doctest: +SKIP
        """
        return self._transport.call("GET", f"{self._job_path}/export/{format}").content

    def save(self, path: str | PathLike[str]) -> None:
        """Write an export.

        Args:
            path: The file, whose extension names the format.

        Raises:
            InputError: No format has that extension.

        Example:
            >>> result.save("bakery.svg")  # doctest: +SKIP
        """
        Path(path).write_bytes(self.export(networks.format_for(Path(path))))

    def query(
        self,
        target: str,
        evidence: Values | None = None,
        do: Values | None = None,
        bins: Mapping[str, int | Sequence[float]] | None = None,
    ) -> Json:
        """The distribution of `target`, as `orienteer.networks.intervene` gives it.

        Args:
            target: The variable to ask about.
            evidence: For each variable that is seen, its state, or a number that picks a bin.
            do: For each variable that is set, its state or its number.
            bins: For this query alone, how many bins a numeric variable has, or where they are cut.

        Raises:
            ServiceError: A name is unknown, or a number lies outside the data.

        Example:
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
        """How much `outcome` changes if `cause` is set to the second of `values` in place of the first.

        Args:
            cause: The variable that is set.
            outcome: The variable that is watched.
            values: The cause's value before and after. By default its quartiles, or its two commonest states.
            state: For an outcome of categories, the one whose chance is meant. By default the last.
            steps: In a table with time, how many steps later to watch the outcome.
            curve: Whether to add the change across the range of a numeric cause.

        Returns:
            The same as `orienteer.effects.effect`: an `estimate`, its `interval`, and how they were made.

        Raises:
            ServiceError: A name is unknown, or a value lies outside the data.

        Example:
            >>> result.effect("price", "sales", (20, 21))["interval"]  # doctest: +SKIP
        """
        pair = None if values is None else list(values)
        return self._ask(
            "effect", cause=cause, outcome=outcome, values=pair, state=state, steps=steps, curve=curve
        )

    def drivers(self, outcome: str, *, state: str | float | None = None) -> Json:
        """The effects on `outcome` of its causes, the largest first.

        Args:
            outcome: The variable whose causes are ranked.
            state: For an outcome of categories, the one whose chance is meant. By default the last.

        Returns:
            The same as `orienteer.effects.drivers`: a list of effects in `drivers`, and `warnings`.

        Raises:
            ServiceError: The outcome or the state is unknown.

        Example:
            >>> [one["summary"] for one in result.drivers("rejected")["drivers"]]  # doctest: +SKIP
        """
        return self._ask("drivers", outcome=outcome, state=state)

    def _ask(self, route: str, **body: object) -> Json:
        return self._transport.call("POST", f"{self._job_path}/{route}", json=without_gaps(body)).json()
