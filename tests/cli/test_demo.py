import re
import signal
import subprocess

import pytest
import requests

from tests.support.service import ORIENTEER, START_SECONDS, Service
from tests.support.waiting import eventually


def test_the_demo_ends_with_a_link_that_works_and_serves_until_interrupted(tmp_path):
    installation = Service(tmp_path, api_key=None)
    printed = tmp_path / "printed"
    command = [*ORIENTEER, "demo", "--port", str(installation.port), "--data-dir", "kept"]
    with printed.open("w") as output:
        demo = subprocess.Popen(
            command, stdout=output, stderr=output, cwd=tmp_path, env=installation.environment
        )
    try:
        eventually(
            lambda: demo.poll() is not None or re.search(r"/expert/\S+\n", printed.read_text()), START_SECONDS
        )
        text = printed.read_text()
        assert "loaf_volume" in text and "─?─" in text and "Overruled" in text
        assert "simulated" in text and '"level"' not in text
        page = requests.get(text.split()[-1]).text
        assert "Send my answer" in page and 'class="network"' in page
        assert (tmp_path / "kept" / "api-key").read_text().strip() not in text
        assert demo.poll() is None
    finally:
        demo.send_signal(signal.SIGTERM)
        demo.wait(120)
    assert demo.returncode == 0
    with pytest.raises(requests.ConnectionError):
        requests.get(installation.url)
