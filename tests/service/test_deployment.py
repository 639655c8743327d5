"""What can be checked of deploy/ and docker-compose.yml without a container engine."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from orienteer.cli import main
from orienteer.runtime.settings import Settings
from tests.support.flows import answer_by_webhook
from tests.support.samples import arcs, chains, true_arcs
from tests.support.servers import Postgres, Redis, program
from tests.support.service import Service

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
SECRETS = {"POSTGRES_PASSWORD": "first", "REDIS_PASSWORD": "second", "ORIENTEER_API_KEY": "third"}


def compose(**variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def instruction(name):
    return [json.loads(found) for found in re.findall(rf"^{name} (\[.*)$", DOCKERFILE, re.MULTILINE)][-1]


@pytest.fixture(scope="module")
def manifests():
    folder = ROOT / "deploy/kubernetes"
    names = yaml.safe_load((folder / "kustomization.yaml").read_text())["resources"]
    return [document for name in names for document in yaml.safe_load_all((folder / name).read_text())]


@pytest.fixture(scope="module")
def containers(manifests):
    pods = [each["spec"]["template"]["spec"] for each in manifests if each["kind"] == "Deployment"]
    return {container["name"]: container for pod in pods for container in pod["containers"]}


@pytest.mark.parametrize("missing", SECRETS)
def test_compose_has_no_built_in_secret(missing):
    refusal = compose(**{name: value for name, value in SECRETS.items() if name != missing})
    assert refusal.returncode and missing in refusal.stderr


def test_the_manifests_are_valid_and_name_real_settings(manifests):
    for document in manifests:
        kubernetes_validate.validate(document, kubernetes_validate.utils.latest_version(), strict=True)
        for variable in document.get("data", ()):
            assert variable == "ORIENTEER_THREADS" or hasattr(
                Settings, variable.removeprefix("ORIENTEER_").lower()
            )


def test_the_image_copies_what_exists_and_runs_real_commands_without_root():
    for sources in re.findall(r"^COPY (.*) \S+$", DOCKERFILE, re.MULTILINE):
        assert all((ROOT / source).exists() for source in sources.split())
    assert re.findall(r"^USER (\d+)", DOCKERFILE, re.MULTILINE) == ["10001"]
    subprocess.run([sys.executable, *instruction("RUN")[1:]], check=True)
    name, *arguments = instruction("CMD")
    assert instruction("ENTRYPOINT") == ["orienteer"]
    assert main.get_command(None, name).make_context(name, arguments).params["host"] == "0.0.0.0"


def test_the_commands_of_compose_and_kubernetes_run_a_job_and_pass_their_checks(
    containers, receiver, tmp_path
):
    parts = json.loads(compose(**SECRETS, ORIENTEER_WEBHOOK_ALLOW="127.0.0.1").stdout)["services"]
    assert parts["api"]["command"] == containers["api"]["args"]
    with (
        Postgres(tmp_path) as postgres,
        Redis(tmp_path, parts["redis"]["command"][1:]) as redis,
        Service(tmp_path) as service,
    ):
        postgres.new_database("orienteer")

        def here(text):
            """Only the addresses differ from those in the containers."""
            ports = {"5432": postgres.port, "6379": redis.port, "8000": service.port}
            text = re.sub(r"(?<=@)(postgres|redis)|0\.0\.0\.0", "127.0.0.1", text)
            return re.sub(r"\b(5432|6379|8000)\b", lambda port: str(ports[port[0]]), text)

        service.environment |= {name: here(value) for name, value in parts["api"]["environment"].items()}
        service.key = SECRETS["ORIENTEER_API_KEY"]
        for arguments in (parts["api"]["command"], parts["worker"]["command"], containers["worker"]["args"]):
            service.start(*map(here, arguments))
        service.wait_until(containers["api"]["readinessProbe"]["httpGet"]["path"], *service.processes)
        service.wait_until("/readyz", *service.processes)
        assert service.get(containers["api"]["livenessProbe"]["httpGet"]["path"]).ok

        job = answer_by_webhook(service, service.upload(chains()), receiver)
        assert arcs(service.result(job)) == true_arcs()
        assert list(tmp_path.glob("appendonly*"))

        assert (
            containers["worker"]["livenessProbe"]["exec"]["command"]
            == parts["worker"]["healthcheck"]["test"][1:]
        )
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = service.environment | parts["redis"]["environment"] | {"PATH": path}
        for part in parts.values():
            subprocess.run(list(map(here, part["healthcheck"]["test"][1:])), env=environment, check=True)
        assert [process.stop() for process in service.processes] == [0, 0, 0]
