"""`orienteer jobs`: a running service's jobs, through the client."""

from itertools import islice
from pathlib import Path
from typing import Any

import click

from orienteer.cli import prompt
from orienteer.cli.compare import print_changes
from orienteer.cli.options import (
    READING_FLAGS,
    given,
    json_option,
    learning_options,
    output_options,
    read_descriptions,
    reading_options,
)
from orienteer.cli.summary import print_summary
from orienteer.cli.terminal import TABLE, print_json, print_table, remark
from orienteer.client import Client, Job, Question, ServiceError

job_argument = click.argument("job", callback=lambda ctx, parameter, job_id: _client(ctx).job(job_id))


def _client(ctx: click.Context) -> Client:
    """Made only when a command needs it, so that `--help` needs no key."""
    # Someone at a terminal wants to hear soon that the service is down.
    return Client(ctx.obj, retries=3)


@click.group()
@click.option("--url", help="The service.  [default: ORIENTEER_URL, or http://127.0.0.1:8000]")
@click.pass_context
def jobs(ctx: click.Context, url: str | None) -> None:
    """Submit, follow, answer and fetch a service's jobs. The key comes from ORIENTEER_API_KEY."""
    ctx.obj = url


@jobs.command()
@click.argument("file", type=TABLE)
@reading_options
@learning_options
@click.option("--questions", type=click.IntRange(min=0), default=0, help="The most questions to ask.")
@click.option("--experts", type=click.IntRange(min=1), default=1, help="The answers to wait for, a question.")
@click.option("--all-kinds", is_flag=True, help="Ask about orders and fixed columns too, not only pairs.")
@click.option("--outcome", metavar="NAME", help="Ask first about what bears on this variable.")
@click.option("--name", help="A name to find the job by.  [default: the file's]")
@click.pass_context
def submit(
    ctx: click.Context,
    /,
    file: Path,
    knowledge: Path | None,
    descriptions: Path | None,
    questions: int,
    experts: int,
    all_kinds: bool,
    name: str | None,
    **options: Any,
) -> None:
    """Upload FILE, start a job on it, and print the job's id."""
    from orienteer.learning.questions import KINDS

    client, texts = _client(ctx), read_descriptions(descriptions)
    dataset = client.upload(file, **given({flag: options.pop(flag) for flag in READING_FLAGS}))
    for warning in dataset.warnings:
        remark(warning)
    known = None
    if knowledge:
        from orienteer.tables import read_knowledge

        known = read_knowledge(knowledge, variables=[column["name"] for column in dataset.columns])
    asking = (
        {"max": questions, "experts": experts, "kinds": list(KINDS) if all_kinds else ["pair"]}
        if questions
        else None
    )
    fields = {"name": name or file.name, "descriptions": texts, **given(options)}
    click.echo(client.submit(dataset, known, questions=asking, **fields).id)


@jobs.command()
@job_argument
@click.argument("file", type=TABLE)
@reading_options
@click.option("--name", help="A name to find the new job by.  [default: the earlier job's]")
@click.pass_context
def revise(ctx: click.Context, /, job: Job, file: Path, name: str | None, **reading: Any) -> None:
    """Run a job again on FILE, with its knowledge and answers. Prints the new id."""
    revision = job.revise(_client(ctx).upload(file, **given(reading)), **given({"name": name}))
    for line in revision.dropped:
        remark(line, fg="yellow")
    click.echo(revision.id)


@jobs.command()
@job_argument
@click.option("--since", metavar="JOB", help="The job to compare with.  [default: the one that it revises]")
@json_option
@click.pass_context
def changes(ctx: click.Context, job: Job, since: str | None, as_json: bool) -> None:
    """Show which links changed, and which changes are real."""
    (print_json if as_json else print_changes)(job.changes(_client(ctx).job(since) if since else None))


@jobs.command("list")
@click.option("--status", help="Only jobs with this status.")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="The most jobs to show.")
@json_option
@click.pass_context
def list_jobs(ctx: click.Context, status: str | None, limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    _print_jobs(list(islice(_client(ctx).jobs(status), limit)), as_json)


@jobs.command()
@job_argument
@click.option("--wait", is_flag=True, help="First wait until it ends or needs an answer.")
@json_option
def status(job: Job, wait: bool, as_json: bool) -> None:
    """Show how a job stands."""
    if wait:
        job.wait()
    if as_json:
        print_json(job.state)
    else:
        _print_jobs([job], as_json=False)
        if job.state["error"]:
            remark(job.state["error"], fg="red")


@jobs.command()
@job_argument
@output_options
def result(job: Job, as_json: bool, out: tuple[Path, ...]) -> None:
    """Wait for a job, and show its result."""
    if job.state["kind"] != "structure":
        if out:
            raise click.UsageError("--out writes networks, and this job is a clustering.")
        from orienteer.cli.cluster import print_clustering

        (print_json if as_json else print_clustering)(job.result_json())
        return
    network = job.result()
    if as_json:
        print_json(network.to_dict())
    else:
        print_summary(network.to_dict())
    if network.provisional:
        remark(f"This is provisional. To answer the open questions: orienteer jobs answer {job.id}")
    for path in out:
        network.save(path)
        remark(f"Wrote {path}")


@jobs.command()
@job_argument
@click.option("--expert", metavar="NAME", help="Who is answering.")
def answer(job: Job, expert: str | None) -> None:
    """Answer a job's questions here, one by one."""
    for question in job.questions():
        if not _answered(question, expert):
            remark("Stopped. The job waits for the rest.")
            return
    remark(f"No questions are left. To see the graph: orienteer jobs result {job.id}")


@jobs.command()
@job_argument
@click.option("--expert", metavar="NAME", help="Who the link is for.")
@click.option("--show-graph", is_flag=True, help="Let them see the whole graph.")
def invite(job: Job, expert: str | None, show_graph: bool) -> None:
    """Print a link that leads an expert through the questions."""
    click.echo(job.invite(expert, show_graph=show_graph)["url"])


@jobs.command()
@job_argument
def knowledge(job: Job) -> None:
    """Print its knowledge and answers, for the next job."""
    print_json(job.knowledge())


@jobs.command()
@job_argument
def finish(job: Job) -> None:
    """Stop asking, and keep the graph."""
    job.finish()


@jobs.command()
@job_argument
def cancel(job: Job) -> None:
    """Stop a job."""
    job.cancel()


def _answered(question: Question, expert: str | None) -> bool:
    """Ask until an answer is accepted or given up. False if the person stops."""
    shown = question.variables, question.text, question.reason, question.descriptions
    while reply := prompt.ask(*shown, question.kind, question.lag):
        try:
            question.send({**reply, "expert": expert})
        except ServiceError as error:
            if error.status not in (409, 422):
                raise
            remark(f"That was not accepted: {error}", fg="red")
            if not click.confirm("Answer it again?", default=True, err=True):
                return True
        else:
            return True
    return False


def _print_jobs(found: list[Job], as_json: bool) -> None:
    states = [job.state for job in found]
    if as_json:
        print_json(states)
    elif states:
        rows = [
            [
                s["id"],
                s["status"],
                f"{s['progress']:.0%}",
                s["created_at"][:16].replace("T", " "),
                s["name"] or "",
            ]
            for s in states
        ]
        print_table(["id", "status", "done", "created (UTC)", "name"], rows)
    else:
        remark("No jobs.")
