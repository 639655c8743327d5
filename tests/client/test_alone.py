"""The distribution of the client alone."""

import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support.samples import chains

ROOT = Path(__file__).parents[2]
MAIN_JOB = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[3:]))  # importing one of these now fails
from orienteer.client import Client

with Client(sys.argv[1], sys.argv[2]) as client:
    job = client.submit("table.csv", questions=1)
    for question in job.questions():
        question.unknown()
    result = job.result()
    result.save("graph.dot")
    assert "<svg" in result._repr_svg_()
    print(len(result.edges))
"""


def dependencies(path):
    return set(tomllib.loads((ROOT / path).read_text())["project"]["dependencies"])


def test_the_client_does_the_main_job_without_the_services_libraries(service, tmp_path):
    assert dependencies("deploy/client/pyproject.toml") < dependencies("pyproject.toml")
    absent = ["numpy", "pandas", "pyarrow", "marshmallow", "networkx", "click", "flask", "platformdirs"]
    chains().to_csv(tmp_path / "table.csv", index=False)
    command = [sys.executable, "-c", MAIN_JOB, service.url, service.key, *absent]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "6\n"
    assert "a1" in (tmp_path / "graph.dot").read_text()
