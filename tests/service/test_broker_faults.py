"""A worker whose connection to Redis breaks at an awkward moment."""

import select
import socket
import socketserver
import threading
from contextlib import suppress

from tests.support.faults import SETTINGS
from tests.support.samples import chains
from tests.support.servers import Redis
from tests.support.service import Service
from tests.support.waiting import eventually


class Relay(socketserver.ThreadingTCPServer):
    """Stands before Redis. While `cutting`, it hangs up on whoever acknowledges a message."""

    daemon_threads, cutting, cuts = True, False, 0

    def __init__(self, redis_port):
        super().__init__(("127.0.0.1", 0), None)
        self.redis_port = redis_port
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def finish_request(self, caller, _):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.redis_port)) as redis:
            while data := (end := select.select([caller, redis], [], [])[0][0]).recv(65536):
                if self.cutting and b"ZREM\r\n" in data:
                    self.cuts += 1
                    return
                (redis if end is caller else caller).sendall(data)


def test_a_worker_goes_on_after_an_acknowledgement_is_lost(tmp_path):
    with Redis(tmp_path) as redis, Relay(redis.port) as relay:
        url = f"redis://127.0.0.1:{relay.server_address[1]}/0"
        with Service(tmp_path, broker_url=url, **SETTINGS) as service:
            dataset = service.start_apart().upload(chains("a"))
            relay.cutting = True
            job = service.submit(dataset)
            eventually(lambda: relay.cuts)
            relay.cutting = False
            eventually(lambda: service.fetch(f"/v1/jobs/{job}")["status"] == "succeeded", 30)
        relay.shutdown()
