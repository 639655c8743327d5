"""The client through a relay that passes each request on, but loses the first reply to every POST."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from orienteer.cli import bakery
from orienteer.client import Client, Question, ServiceError
from orienteer.client.transport import Transport
from tests.support.processes import free_port


@pytest.fixture(params=["hang up", "bad gateway"])
def relay(service, request):
    class Handler(BaseHTTPRequestHandler):
        def pass_on(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = requests.request(
                self.command, service.url + self.path, data=body, headers=dict(self.headers)
            )
            if self.command == "POST":
                server.posts.append((self.path, self.headers["Authorization"]))
            if self.command == "POST" and len(server.posts) % 2:
                if request.param == "bad gateway":
                    self.send_error(502)
                return
            self.send_response(reply.status_code)
            self.send_header("Content-Type", reply.headers["Content-Type"])
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = pass_on

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_lost_replies_make_no_second_dataset_job_answer_or_link(service, relay, tmp_path, request):
    tenant = service.client(f"retries-{request.node.callspec.id.split()[0]}")
    bakery.batches().to_csv(tmp_path / "bakery.csv", index=False)
    job = Client(relay.url, tenant.key).submit(tmp_path / "bakery.csv", questions=1)
    [question] = job.wait().pending()
    question.answer(*question.variables)
    link = job.invite()

    assert len(relay.posts) == 8
    assert tenant.fetch(f"/v1/jobs/{job.id}/links")["items"] == [link]
    assert [dataset["rows"] for dataset in tenant.get("/v1/datasets").json()["items"]] == [2000]
    assert len(tenant.get("/v1/jobs").json()["items"]) == 1
    assert len(job.wait().knowledge()["answers"]) == 1
    assert {key for path, key in relay.posts if "callbacks" in path} == {None}


def test_an_outage_is_reported_without_the_token():
    url = f"http://127.0.0.1:{free_port()}/v1/callbacks/the-token"
    data = {"id": "q", "job": "j", "variables": "ab", "text": "", "reason": "", "descriptions": {}}
    with pytest.raises(ServiceError, match="No answer") as outage:
        Question.from_json(data | {"callback_url": url}, Transport(retries=0)).unknown()
    assert "the-token" not in str(outage.value)
    assert outage.value.status is None
