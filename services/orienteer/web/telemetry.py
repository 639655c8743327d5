"""A log line and metrics for each request. Both name the route's rule, since a path can hold a token."""

import logging
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress

from flask import Flask, Response, g, request
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from orienteer.jobs import health
from orienteer.jobs.queueing import presence
from orienteer.runtime import logs
from orienteer.runtime.errors import Unavailable

log = logging.getLogger(__name__)


class _Backlog(Collector):
    """Read from the database, so every replica reports the whole installation."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        with suppress(Unavailable):
            for name, counts in health.census().items():
                gauge = GaugeMetricFamily(f"orienteer_{name}", f"Stored {name} by status.", labels=["status"])
                for status, count in counts.items():
                    gauge.add_metric([status], count)
                yield gauge
            yield GaugeMetricFamily("orienteer_workers", "Live workers.", len(presence.live_names()))


registry = CollectorRegistry()
registry.register(_Backlog())
ProcessCollector(registry=registry)
_requests = Counter(
    "orienteer_requests", "Requests served.", ["method", "route", "status"], registry=registry
)
_seconds = Histogram("orienteer_request_seconds", "Time to serve a request.", ["route"], registry=registry)


def start_at_zero(app: Flask) -> None:
    """A series that first appears at 1 shows no increase, so an alert would miss a route's first error."""
    for rule in app.url_map.iter_rules():
        for method in set(rule.methods or ()) - {"HEAD", "OPTIONS"}:
            for status in (500, 503):
                _requests.labels(method, rule.rule, status)


def begin() -> None:
    given = request.headers.get("X-Request-Id", "")
    g.request_id = given if re.fullmatch(r"[\w.:-]{1,100}", given, re.ASCII) else uuid.uuid4().hex
    g.started = time.perf_counter()
    job_id = (request.view_args or {}).get("job_id")
    logs.context.set({"request_id": g.request_id} | ({"job_id": job_id[:60]} if job_id else {}))


def end(response: Response) -> Response:
    seconds = time.perf_counter() - g.started
    method, route = (request.method, request.url_rule.rule) if request.url_rule else ("other", "unknown")
    _requests.labels(method, route, response.status_code).inc()
    _seconds.labels(route).observe(seconds)
    facts = {"method": method, "route": route, "status": response.status_code, "seconds": round(seconds, 4)}
    log.log(
        logging.DEBUG if request.blueprint == "service" else logging.INFO, "request", extra={"facts": facts}
    )
    response.headers["X-Request-Id"] = g.request_id
    return response
