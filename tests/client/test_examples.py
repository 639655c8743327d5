import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from orienteer.cli import bakery
from orienteer.client import Client, new_secret
from tests.support.processes import free_port
from tests.support.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_receiver_passes_on_questions_and_refuses_unsigned_messages(service, tmp_path):
    secret, port, printed = new_secret(), free_port(), tmp_path / "printed"
    url = f"http://127.0.0.1:{port}/"

    def refuses_unsigned():
        with suppress(requests.ConnectionError):
            return requests.post(url, json={"type": "job.succeeded"}).status_code == 401

    command = [sys.executable, EXAMPLES / "webhook_receiver.py", str(port)]
    with printed.open("w") as output:
        receiver = subprocess.Popen(command, stdout=output, env=os.environ | {"WEBHOOK_SECRET": secret})
    try:
        eventually(refuses_unsigned)
        client = Client(service.url, service.key)
        job = client.submit(bakery.batches(), questions=1, webhook={"url": url, "secret": secret})
        [question] = job.wait().pending()
        eventually(lambda: question.callback_url in printed.read_text())
        question.unknown()
        eventually(lambda: f"job.succeeded {job.id}" in printed.read_text())
    finally:
        receiver.terminate()
        receiver.wait()


def test_the_batch_reports_changes_and_carries_on_past_a_bad_table(service, tmp_path):
    bakery.batches().to_csv(tmp_path / "plant.csv", index=False)
    command = [sys.executable, EXAMPLES / "scheduled_batch.py", tmp_path, tmp_path / "networks"]
    environment = os.environ | {"ORIENTEER_URL": service.url, "ORIENTEER_API_KEY": service.key}

    first = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert first.stdout == "plant: 14 links, 14 new, 0 gone\n"
    assert "<svg" in (tmp_path / "networks" / "plant.svg").read_text()

    (tmp_path / "blank.csv").touch()
    (tmp_path / "plant.knowledge.json").write_text(
        json.dumps({"statements": [{"from": "season", "to": "humidity"}]})
    )
    second = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (second.returncode, second.stdout) == (1, "plant: 14 links, 1 new, 1 gone\n")
    assert second.stderr.startswith("blank.csv: ")
