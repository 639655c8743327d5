"""The job that clusters a dataset's rows."""

from orienteer.jobs.kinds.work import Outcome, Work
from orienteer.json_types import Json
from orienteer.partitions import check_clustering, cluster
from orienteer.partitions.schemas import ClusteringOptionsSchema
from orienteer.progress import Progress

RequestSchema = ClusteringOptionsSchema
PHASES: tuple[str, ...] = ("sampling",)


def _options(request: Json) -> Json:
    return {name: request[name] for name in RequestSchema().fields if name in request}


def check(request: Json, dataset: Json) -> None:
    check_clustering([column["name"] for column in dataset["columns"]], dataset["rows"], _options(request))


def plan(request: Json) -> dict[str, int]:
    return dict.fromkeys(PHASES, 1)


def run(work: Work, progress: Progress) -> Outcome:
    return Outcome(cluster(work.table, progress=progress, **_options(work.request)).to_dict())
