import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from orienteer.store.records import Record
from tests.support.crowd import copy_waiting_job
from tests.support.samples import arcs, chains, true_answer
from tests.support.service import Service


def test_the_migrations_give_the_tables_that_the_code_expects(service):
    with service.database() as db:
        assert compare_metadata(MigrationContext.configure(db), Record.metadata) == []


def test_records_of_a_newer_release_are_left_alone(tmp_path):
    service = Service(tmp_path)
    assert service.run("migrate").returncode == 0
    with service.database() as db:
        db.execute(sql.text("UPDATE alembic_version SET version_num = '9999'"))
    assert "newer release" in service.run("migrate").stderr


def test_a_job_that_waited_through_an_upgrade_learns_its_graph_again(service, chain_dataset):
    job = service.submit(chain_dataset, questions={"max": 1})
    [question] = service.pending(job)
    with service.database() as db:
        db.execute(sql.text("UPDATE jobs SET version = '0.0.1' WHERE id = :job"), {"job": job})
    answer = true_answer(question)
    service.post(question["callback_url"], json=answer)
    assert (answer["from"], answer["to"]) in arcs(service.result(job))
    assert len(service.events(job, "job.restarted")) == 1


def test_ten_thousand_waiting_jobs_hold_no_worker(service, stranger):
    dataset = stranger.upload(chains("a"))
    job = stranger.submit(dataset, questions={})
    stranger.wait(job)
    last = copy_waiting_job(service, job, 10_000)[-1]
    assert stranger.wait(stranger.submit(dataset))["status"] == "succeeded"
    [question] = stranger.pending(last)
    assert stranger.post(question["callback_url"], json=true_answer(question)).ok
    assert arcs(stranger.result(last))
    with service.database() as db:
        assert db.scalar(sql.text("SELECT count(*) FROM steps WHERE tenant = 'stranger'")) == 0
    assert stranger.delete(f"/v1/datasets/{dataset}?cascade=true").ok
