import base64
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

from tests.support.waiting import eventually


class Receiver(ThreadingHTTPServer):
    """Verifies webhooks and keeps them. Replace `respond` to make it fail or hang."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.secret = "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()
        self.webhook = {"url": self.url, "secret": self.secret}
        self.respond = lambda message: 204
        self.reply_headers = {}
        self.attempts = []
        """The headers of every request."""
        self.bodies = []
        self.messages = []
        """The messages that got a 2xx, each with its webhook-id as `id`."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, *_):
        """A sender that gave up or was killed is no news."""

    def received(self, message_type, job=None):
        about = lambda data: job in (None, data["id"], data.get("job"))  # noqa: E731
        return [each for each in list(self.messages) if each["type"] == message_type and about(each["data"])]

    def wait_for(self, message_type, job=None):
        return eventually(lambda: self.received(message_type, job))[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.attempts.append(self.headers)
        self.server.bodies.append(body)
        message = Webhook(self.server.secret).verify(body, dict(self.headers)) | {
            "id": self.headers["webhook-id"]
        }
        status = self.server.respond(message)
        if status < 300:
            self.server.messages.append(message)
        self.send_response(status)
        for name, value in self.server.reply_headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass
