import os
import re
import secrets
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import requests
import sqlalchemy as sql

from tests.support.processes import Process, free_port
from tests.support.waiting import eventually

ORIENTEER = [sys.executable, "-m", "orienteer.cli"]
START_SECONDS = 900  # a first start compiles the kernels


class Caller:
    """Plain HTTP calls with one key."""

    def __init__(self, url, key):
        self.url, self.key = url, key
        self._threads = threading.local()

    def request(self, method, path, **options):
        if not hasattr(self._threads, "session"):
            self._threads.session = requests.Session()
            self._threads.session.trust_env = False
        for cookie in self._threads.session.cookies:
            cookie.secure = False  # as if a proxy had ended the TLS of a public https URL
        headers = ({"Authorization": f"Bearer {self.key}"} if self.key else {}) | options.pop("headers", {})
        url = path if path.startswith("http") else self.url + path
        return self._threads.session.request(method, url, headers=headers, **{"timeout": 120} | options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, **options)

    def fetch(self, path, **query):
        return checked(self.get(path, params=query))

    def sign_in(self, key):
        """Open the analyst's pages to this caller's later requests."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.get("/app/sign-in").text)
        assert self.post("/app/sign-in", data=dict(hidden, key=key), allow_redirects=False).is_redirect

    def upload(self, table):
        content = table if isinstance(table, bytes) else table.to_csv(index=False).encode()
        return checked(self.post("/v1/datasets", data=content))["id"]

    def submit(self, dataset, **body):
        return checked(self.post("/v1/jobs", json={"dataset": dataset, **body}))["id"]

    def submit_batch(self, bodies):
        return [job["id"] for job in checked(self.post("/v1/jobs/batch", json={"jobs": bodies}))["items"]]

    def wait(self, job):
        """The job, once it waits for an expert or has ended."""

        def at_rest():
            found = self.fetch(f"/v1/jobs/{job}", wait=30)
            return found["status"] not in ("queued", "running") and found

        return eventually(at_rest, seconds=120)

    def result(self, job):
        self.wait(job)
        return self.fetch(f"/v1/jobs/{job}/result")

    def status(self, job):
        return self.fetch(f"/v1/jobs/{job}")["status"]

    def events(self, job, event_type):
        return [
            event for event in self.fetch(f"/v1/jobs/{job}/audit")["events"] if event["type"] == event_type
        ]

    def deliveries(self, job):
        return self.fetch(f"/v1/jobs/{job}/deliveries")["items"]

    def questions(self, job):
        return self.fetch(f"/v1/jobs/{job}/questions")["items"]

    def pending(self, job):
        self.wait(job)
        return [question for question in self.questions(job) if question["status"] == "pending"]


def checked(response):
    assert response.ok, f"{response.status_code} {response.text}"
    return response.json()


def problem(response, status):
    """The detail of an error, which must have this status and be a problem document."""
    assert (response.status_code, response.headers["Content-Type"]) == (status, "application/problem+json"), (
        response.text
    )
    return response.json()["detail"]


class Service(Caller):
    """One installation. Its settings are keywords, such as `lease_seconds=2`; None leaves one unset."""

    def __init__(self, folder, **settings):
        self.port = free_port()
        super().__init__(f"http://127.0.0.1:{self.port}", secrets.token_hex(16))
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.data_dir, self.processes = folder, folder / "data", []
        kept = ("ORIENTEER_KERNEL_CACHE", "ORIENTEER_THREADS")
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if name in kept or not name.startswith(("ORIENTEER_", "AWS_"))
        }
        self.configure(
            **{"api_key": self.key, "data_dir": self.data_dir, "webhook_allow": "127.0.0.1"} | settings
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()

    def configure(self, **settings):
        self.environment |= {
            f"ORIENTEER_{name.upper()}": str(value or "") for name, value in settings.items()
        }

    def start(self, *arguments, before=(), program=ORIENTEER, **environment):
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        command = [*before, *program, *arguments]
        self.processes.append(
            Process(command, log, env=self.environment | environment, cwd=self.folder).start()
        )
        return self.processes[-1]

    def serve(self, *arguments, **options):
        self.server = self.start("serve", "--port", self.port, *arguments, **options)
        self.wait_until("/readyz", self.server)
        return self

    def start_apart(self, workers=1):
        """Start `orienteer api`, and workers that each run one step at a time on one thread."""
        self.api = self.start("api", "--port", self.port)
        self.workers = [self.start_worker() for _ in range(workers)]
        self.wait_until("/healthz", self.api)
        for worker in self.workers:
            worker.wait_for_output("The worker is ready.", START_SECONDS)
        if workers:
            self.wait_until("/readyz", *self.processes)
        return self

    def start_worker(self):
        return self.start("worker", "--concurrency", 1, ORIENTEER_THREADS="1")

    def wait_until(self, probe, *processes):
        def answers():
            with suppress(requests.RequestException):
                return all(process.check() for process in processes) and self.get(probe, timeout=10).ok

        eventually(answers, START_SECONDS, pause=0.1)

    def begin_request(self, line, *headers):
        """A connection on which a request has been sent as far as its body."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        head = [f"{line} HTTP/1.1", "Host: 127.0.0.1", f"Authorization: Bearer {self.key}", *headers, "", ""]
        connection.sendall("\r\n".join(head).encode())
        return connection

    def run(self, *arguments):
        command = [*ORIENTEER, *map(str, arguments)]
        options = {"capture_output": True, "text": True, "timeout": START_SECONDS}
        return subprocess.run(command, env=self.environment, cwd=self.folder, **options)

    def client(self, tenant):
        made = self.run("keys", "create", tenant)
        assert made.returncode == 0, made.stderr
        return Caller(self.url, made.stdout.strip())

    def database(self):
        """A transaction on an embedded installation's records."""
        url = f"sqlite:///{self.data_dir / 'records.db'}"
        return sql.create_engine(url, poolclass=sql.NullPool, connect_args={"timeout": 60}).begin()

    def logs(self):
        return "".join(process.output() for process in self.processes)


@contextmanager
def embedded(folder, *arguments, **settings):
    """A running `orienteer serve`."""
    with Service(folder, **settings) as service:
        yield service.serve(*arguments)
