"""Proves the image where no container engine runs. As root: `python -m tests.support.image FOLDER`.

It carries out the Dockerfile's steps in a minimal Debian root, with Debian's Python for the base image's.
Then it serves from that root, read-only and under another user id, does the main job and draws a picture.
It needs debootstrap and takes several minutes, so it is no part of the default tests.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from tests.support.flows import answer_by_webhook
from tests.support.receiver import Receiver
from tests.support.samples import arcs, chains, true_arcs
from tests.support.service import Service

CHECKOUT = Path(__file__).parents[2]
NETWORK_FILES = ("etc/hosts", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt")
# The mounts are private to the command, and end with it.
MOUNTS = 'mount --bind "$0" "$0" && mount -t proc none "$0/proc" && mount --rbind /dev "$0/dev"'
LOCKED_DOWN = """ && mount -o remount,bind,ro "$0" && mount -t tmpfs none "$0/tmp" \
    && mount -t tmpfs -o "mode=$(stat -c %a "$0/data")" none "$0/data" """


@dataclass
class Image:
    root: Path
    user: str = "0:0"
    folder: str = "/"
    variables: dict = field(default_factory=lambda: {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin"})
    entrypoint: list = field(default_factory=list)

    def command(self, words, mounts=MOUNTS, **variables):
        settings = [f"{name}={value}" for name, value in (self.variables | variables).items()]
        inside = ["chroot", f"--userspec={self.user}", self.root, "env", "-i", "-C", self.folder, *settings]
        return ["unshare", "--mount", "sh", "-c", f'{mounts} && exec "$@"', self.root, *inside, *words]

    def run(self, *words):
        trust = {"PIP_CERT": f"/{NETWORK_FILES[-1]}", "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(self.command(words, **trust), check=True)


def build(folder):
    base, image, arguments = folder / "base", Image(folder / "root"), {}
    if not base.exists():
        packages = "--include=ca-certificates,python3,python3-venv"
        subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", base], check=True)
    shutil.rmtree(image.root, ignore_errors=True)
    subprocess.run(["cp", "-a", base, image.root], check=True)
    for name in NETWORK_FILES:
        shutil.copyfile(f"/{name}", image.root / name)
    image.run("python3", "-m", "venv", "/usr/local")

    text = (CHECKOUT / "deploy/Dockerfile").read_text().replace("\\\n", " ")
    for instruction, rest in re.findall(r"^([A-Z]+) (.*)$", text, re.MULTILINE):
        match instruction:
            case "RUN":
                image.run(*(json.loads(rest) if rest.startswith("[") else ["sh", "-c", rest]))
            case "COPY":
                *sources, target = rest.split()
                inside = image.root / target.lstrip("/")
                (inside if target.endswith("/") else inside.parent).mkdir(exist_ok=True)
                subprocess.run(["cp", "-r", *sources, inside], cwd=CHECKOUT, check=True)
            case "ARG" | "ENV":
                pairs = (word.split("=", 1) for word in shlex.split(Template(rest).substitute(arguments)))
                (arguments if instruction == "ARG" else image.variables).update(pairs)
            case "USER":
                image.user = rest
            case "WORKDIR":
                image.folder = rest
            case "ENTRYPOINT":
                image.entrypoint = json.loads(rest)
            case _:
                assert instruction in ("FROM", "EXPOSE", "CMD"), f"{instruction} is not carried out"
    return image


def prove(image, folder):
    image.user = "54321:0"
    with Service(folder) as service, Receiver() as receiver:
        settings = {"ORIENTEER_API_KEY": service.key, "ORIENTEER_WEBHOOK_ALLOW": "127.0.0.1"}
        service.serve(program=image.command(image.entrypoint, MOUNTS + LOCKED_DOWN, **settings))
        dataset = service.upload(chains())
        job = answer_by_webhook(service, dataset, receiver)
        assert arcs(service.result(job)) == true_arcs()
        assert service.post(f"/v1/jobs/{job}/query", json={"target": "a3", "do": {"a1": "yes"}}).ok
        assert service.wait(service.submit(dataset, kind="clustering"))["status"] == "succeeded"
        picture = service.get(f"/v1/jobs/{job}/export/png").content
        assert picture.startswith(b"\x89PNG"), picture
        (folder / "graph.png").write_bytes(picture)
        assert service.server.stop() == 0
        assert not re.search("Compiling|Traceback|Fontconfig", service.logs()), service.logs()


if __name__ == "__main__":
    place = Path(sys.argv[1]).resolve()
    place.mkdir(parents=True, exist_ok=True)
    os.umask(0o022)
    built = build(place)
    shutil.rmtree(place / "run", ignore_errors=True)
    prove(built, place / "run")
    print(f"The image serves, runs jobs without compiling, and drew {place / 'run/graph.png'}.")
