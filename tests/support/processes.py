import os
import random
import signal
import socket
import subprocess
from contextlib import suppress

import psutil

from tests.support.waiting import eventually

_offered = set()


def free_port():
    """A port below those that the system hands out, so no client takes it while its server is down."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            if port not in _offered:
                _offered.add(port)
                return port


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Process:
    """A command in a process group of its own. It can be killed with all its children, and started again."""

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options
        self.popen = None

    def start(self):
        with self.log.open("ab") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self.popen = subprocess.Popen(self.command, start_new_session=True, **streams, **self.options)
        return self

    def check(self):
        assert self.popen.poll() is None, f"{self.command} ended:\n{self.output()[-4000:]}"
        return True

    def output(self):
        return self.log.read_text(errors="replace")

    def wait_for_output(self, text, seconds=60):
        eventually(lambda: self.check() and text in self.output(), seconds, pause=0.1)

    def descendants(self):
        try:
            return psutil.Process(self.popen.pid).children(recursive=True)
        except psutil.NoSuchProcess:
            return []

    def kill(self):
        """SIGKILL, as when a machine is lost."""
        if self.popen and self.popen.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.popen.pid, signal.SIGSTOP)  # so that none starts another meanwhile
                strays = self.descendants()  # PostgreSQL's have groups of their own
                os.killpg(self.popen.pid, signal.SIGKILL)
                for stray in strays:
                    with suppress(psutil.NoSuchProcess):
                        stray.kill()
            self.popen.wait()

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.popen.wait(60)
