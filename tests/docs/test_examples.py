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
STUDY = ROOT / "docs" / "study.md"
"""It has a test of its own."""
RUNNERS = {"bash": ["bash", "-e", "-o", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def code_of(page, language):
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return "\n".join(map(textwrap.dedent, blocks))


RUNNABLE = [page for page in PAGES if page != STUDY and any(code_of(page, language) for language in RUNNERS)]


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


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("docs/benchmarks/*.md"))], ids=lambda page: page.name
)
def test_links_and_pictures_lead_to_files_and_headings(page):
    def leads_somewhere(file, anchor):
        target = page.parent / file if file else page
        return target.exists() and (not anchor or anchor in anchors_of(target))

    links = re.findall(r'(?:\]\(|src=")(?!\w+:)([^)#"]*)#?([^)"]*)', prose_of(page))
    assert [link for link in links if not leads_somewhere(*link)] == []
