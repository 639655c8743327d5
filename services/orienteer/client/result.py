"""A learned network, and what can be asked of it."""

from collections.abc import Mapping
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
        return networks.draw(self._data).decode()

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
        return self._transport.call("GET", f"{self._job_path}/export/{format}").content

    def save(self, path: str | PathLike[str]) -> None:
        """Write the export that the path's extension names."""
        Path(path).write_bytes(self.export(networks.format_for(Path(path))))

    def query(self, target: str, evidence: Values | None = None, do: Values | None = None) -> Json:
        """The distribution of `target` on seeing `evidence` and on setting `do`."""
        body = {"target": target, "evidence": dict(evidence or {}), "do": dict(do or {})}
        return self._transport.call("POST", f"{self._job_path}/query", json=body).json()
