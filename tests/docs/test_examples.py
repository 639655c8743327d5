"""Runs the `bash` blocks of each page in one shell, and then its `python` blocks as one program."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from orienteer.cli import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"bash": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def code_of(page, language):
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return "\n".join(map(textwrap.dedent, blocks))


RUNNABLE = [page for page in PAGES if any(code_of(page, language) for language in RUNNERS)]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, service, tmp_path):
    assert CliRunner().invoke(main, ["example", str(tmp_path)]).exit_code == 0
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "ORIENTEER_URL": service.url,
        "ORIENTEER_API_KEY": service.key,
    }
    for language, runner in RUNNERS.items():
        done = subprocess.run(
            [*runner, code_of(page, language)],
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, f"The {language} blocks failed:\n{done.stdout[-2000:]}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_to_files(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!\w+:)([^)#"]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
