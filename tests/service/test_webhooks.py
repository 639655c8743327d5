import socket
import ssl
import threading
import time
from datetime import datetime
from email.utils import formatdate

import pytest

from orienteer.client import new_secret, verify_webhook
from orienteer.errors import InputError
from orienteer.jobs.webhooks import addresses
from orienteer.jobs.webhooks.deliveries import Parcel
from orienteer.worker.webhooks import send
from tests.support.receiver import Receiver
from tests.support.servers import certificate
from tests.support.service import checked, problem
from tests.support.waiting import eventually


def delivered(service, job):
    [delivery] = eventually(
        lambda: [each for each in service.deliveries(job) if each["status"] == "delivered"]
    )
    return delivery


def test_a_refused_webhook_is_retried_logged_and_can_be_sent_again(service, chain_dataset, receiver):
    statuses = iter([500, 429])
    receiver.respond = lambda message: next(statuses, 200)
    job = service.submit(chain_dataset, webhook=receiver.webhook)
    delivery = delivered(service, job)
    assert [attempt["status"] for attempt in delivery["attempts"]] == [500, 429, 200]
    assert receiver.messages[0]["data"] == service.fetch(f"/v1/jobs/{job}")

    assert service.post(f"/v1/jobs/{job}/deliveries/{delivery['id']}/redeliver").status_code == 202
    assert len(delivered(service, job)["attempts"]) == 4
    assert {headers["webhook-id"] for headers in receiver.attempts} == {delivery["id"]}


@pytest.mark.parametrize(
    "in_an_hour", ["3600", formatdate(time.time() + 3600, usegmt=True)], ids=["seconds", "date"]
)
def test_a_receiver_is_left_alone_for_as_long_as_it_asks(service, chain_dataset, receiver, in_an_hour):
    receiver.respond, receiver.reply_headers = lambda message: 429, {"Retry-After": in_an_hour}
    job = service.submit(chain_dataset, webhook=receiver.webhook)
    [delivery] = eventually(lambda: [each for each in service.deliveries(job) if each["attempts"]])
    assert 1800 < datetime.fromisoformat(delivery["next_attempt_at"]).timestamp() - time.time() <= 3600
    service.delete(f"/v1/jobs/{job}")


def test_gone_ends_a_jobs_webhooks_until_it_is_given_another(service, chain_dataset, receiver):
    receiver.respond = lambda message: 410
    job = service.submit(chain_dataset, questions={}, webhook=receiver.webhook)
    eventually(lambda: service.events(job, "webhook.disabled"))
    assert checked(service.post(f"/v1/jobs/{job}/finish"))["webhook"] is None
    [delivery] = service.deliveries(job)
    assert (delivery["status"], len(receiver.attempts)) == ("failed", 1)

    again = f"/v1/jobs/{job}/deliveries/{delivery['id']}/redeliver"
    assert "410" in problem(service.post(again), 409)
    receiver.respond = lambda message: 204
    checked(service.request("PUT", f"/v1/jobs/{job}/webhook", json=receiver.webhook))
    checked(service.post(again))
    receiver.wait_for("question.created", job)


def test_while_a_secret_is_rotated_either_one_verifies(service, chain_dataset, stranger, receiver):
    job = service.submit(chain_dataset, questions={}, webhook=receiver.webhook)
    receiver.wait_for("question.created", job)
    new, path = new_secret(), f"/v1/jobs/{job}/webhook"
    both = receiver.webhook | {"secret": new, "previous_secret": receiver.secret}
    problem(stranger.request("PUT", path, json=both), 404)
    assert "24 or more" in problem(service.request("PUT", path, json=both | {"secret": "whsec_eA=="}), 422)
    assert "https" in problem(service.request("PUT", path, json=both | {"url": "file:hook"}), 422)
    assert new not in service.request("PUT", path, json=both).text
    service.post(f"/v1/jobs/{job}/finish")
    receiver.wait_for("job.succeeded", job)  # by the old secret
    assert verify_webhook(receiver.bodies[-1], receiver.attempts[-1], [new_secret(), new]).data["id"] == job


def test_a_tenant_whose_receiver_hangs_holds_up_no_other(service, chain_dataset, stranger, receiver):
    release = threading.Event()
    with Receiver() as stuck:
        stuck.respond = lambda message: release.wait(60) and 204
        body = {"dataset": stranger.upload(b"a,b\n" + b"x,y\nz,w\nx,w\n" * 9), "webhook": stuck.webhook}
        for job in stranger.submit_batch([body] * 20):
            stranger.wait(job)
        eventually(lambda: len(stuck.attempts) >= 16)
        receiver.wait_for("job.succeeded", service.submit(chain_dataset, webhook=receiver.webhook))
        assert len(stuck.attempts) < 20  # the rest of its messages have waited
        release.set()
        eventually(lambda: len({message["id"] for message in stuck.messages}) == 20)


@pytest.fixture
def names(monkeypatch):
    """A resolver that knows only the names put into it, each with one address for every look-up in turn."""
    known, real = {}, socket.getaddrinfo

    def resolve(host, port, family=0, type=0, proto=0, flags=0):
        address = known[host].pop(0) if host in known else host
        return real(address, port, family, type, proto, socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return known


def send_to(receiver, host="127.0.0.1"):
    url = receiver.url.replace("127.0.0.1", host)
    attempt = send(Parcel("msg_1", "job_1", 1, url, receiver.secret, {"type": "job.succeeded"}))
    return attempt.status, attempt.error


@pytest.mark.parametrize(
    "address",
    [
        "10.1.2.3",
        "192.168.0.9",
        "172.16.0.9",
        "169.254.1.1",
        "100.64.0.9",
        "0.0.0.0",
        "::1",
        "fd00::9",
        "::ffff:10.1.2.3",
    ],
)
def test_a_name_that_resolves_privately_is_refused(configure, names, address):
    names["hooks.test"] = [address]  # this only resolves: nothing connects
    with pytest.raises(InputError, match="private"):
        addresses.resolve(addresses.parse("https://hooks.test/in"))


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "hooks.test"])
def test_nothing_is_sent_to_loopback_however_it_is_spelt(configure, names, receiver, host):
    names["hooks.test"] = ["127.0.0.1"]
    status, error = send_to(receiver, host)
    assert (status, receiver.attempts) == (None, [])
    assert "ORIENTEER_WEBHOOK_ALLOW" in error


@pytest.mark.parametrize("allowed", ["hooks.test", "other.test, 127.0.0.0/8", "127.0.0.1"])
def test_an_allowed_host_is_reached_at_the_address_that_was_checked(configure, names, receiver, allowed):
    configure(webhook_allow=allowed)
    names["hooks.test"] = ["127.0.0.1"]  # a second look-up would fail
    assert send_to(receiver, "hooks.test") == (204, None)
    assert receiver.attempts[0]["host"] == f"hooks.test:{receiver.server_port}"


def test_https_checks_the_certificate_against_the_name(configure, names, monkeypatch, tmp_path):
    configure(webhook_allow="127.0.0.1")
    names |= {"hooks.test": ["127.0.0.1"] * 2, "other.test": ["127.0.0.1"]}
    public, key = certificate(tmp_path, "hooks.test")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(public, key)
    receiver = Receiver()
    receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
    receiver.url = receiver.url.replace("http:", "https:")
    with receiver:
        assert "secure connection" in send_to(receiver, "hooks.test")[1]
        monkeypatch.setenv("SSL_CERT_FILE", str(public))
        assert "secure connection" in send_to(receiver, "other.test")[1]
        assert send_to(receiver, "hooks.test") == (204, None)


def test_a_redirect_is_not_followed(configure, names, receiver):
    configure(webhook_allow="127.0.0.1")
    with Receiver() as target:
        receiver.respond, receiver.reply_headers = lambda message: 307, {"Location": target.url}
        status, error = send_to(receiver)
    assert (status, target.attempts) == (307, [])
    assert "redirect" in error


def test_a_receiver_that_trickles_its_reply_is_cut_off(configure, names, receiver):
    configure(webhook_allow="127.0.0.1", webhook_timeout_seconds=0.3)

    def trickle(listener):
        with listener.accept()[0] as connection, pytest.raises(OSError):
            connection.sendall(b"HTTP/1.1 ")
            while True:
                connection.sendall(b" ")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=(listener,), daemon=True).start()
        receiver.url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        assert send_to(receiver) == (None, "No reply came within 0.3 seconds.")
