"""Damaged files, backups made at a bad moment, and deletes that are denied."""

import sqlite3
import threading
import zipfile
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs

from orienteer.runtime.errors import Unavailable
from orienteer.store import backups, database, storage
from tests.support.samples import chains
from tests.support.service import Service, embedded
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("storage"), "--concurrency", 1) as service:
        yield service


def table_file(service, dataset):
    return service.data_dir / f"storage/datasets/{dataset}/table"


def test_damaged_tables_fail_their_jobs_at_once_and_a_backup_names_them_and_saves_the_rest(own, tmp_path):
    whole, missing, cut, flipped = (own.upload(chains("a")) for _ in range(4))
    content = table_file(own, cut).read_bytes()
    table_file(own, missing).unlink()
    table_file(own, cut).write_bytes(content[:-100])
    table_file(own, flipped).write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    for dataset, cause in ((missing, "missing"), (cut, "damaged"), (flipped, "damaged")):
        job = own.wait(own.submit(dataset))
        assert cause in job["error"] and own.events(job["id"], "step.retried") == []

    saved = own.run("backup", tmp_path / "backup.zip")
    assert saved.returncode == 1 and f"{missing}, {cut}, {flipped}, which" in saved.stderr
    moved = Service(tmp_path)
    restored = moved.run("restore", tmp_path / "backup.zip")
    assert "4 datasets and 3 jobs" in restored.stdout and cut in restored.stderr
    assert table_file(moved, whole).read_bytes() == content
    with moved.database() as db:
        assert db.exec_driver_sql("SELECT count(*) FROM jobs WHERE result IS NULL").scalar() == 3
    for dataset in (whole, missing, cut, flipped):
        assert own.delete(f"/v1/datasets/{dataset}?cascade=true").ok


@pytest.fixture
def inside(configure):
    """Lets this process act on an installation's data folder."""

    def enter(service):
        configure(data_dir=service.data_dir)
        database.engine.cache_clear()

    yield enter
    database.engine().dispose()
    database.engine.cache_clear()


def test_a_dataset_deleted_during_a_backup_is_left_out_of_it(own, inside, monkeypatch, tmp_path):
    kept, doomed = own.upload(chains("a")), own.upload(chains("b"))
    own.wait(own.submit(doomed))
    fetch = storage.fetch_table

    def delete_then_fetch(*arguments):
        own.delete(f"/v1/datasets/{doomed}?cascade=true")
        fetch(*arguments)

    monkeypatch.setattr(storage, "fetch_table", delete_then_fetch)
    inside(own)
    assert backups.save(tmp_path / "backup.zip").lost == []
    assert storage.table_file(kept) in zipfile.ZipFile(tmp_path / "backup.zip").namelist()
    inside(Service(tmp_path))
    restored = backups.load(tmp_path / "backup.zip").rows
    assert (restored["datasets"], restored["jobs"], restored["events"]) == (1, 0, 0)


def test_a_delete_does_not_wait_for_a_backup_that_is_reading(own):
    dataset = own.upload(chains("a"))
    with closing(sqlite3.connect(own.data_dir / "records.db")) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM datasets").fetchall()
        assert own.delete(f"/v1/datasets/{dataset}", timeout=database.LOCK_WAIT_SECONDS / 2).ok
        assert own.wait(own.submit(own.upload(chains("a"))))["status"] == "succeeded"
    eventually(lambda: not table_file(own, dataset).exists())


class DenyingBucket(BaseHTTPRequestHandler):
    """Holds one object. As S3 does, it reports a denied delete inside a reply with the status 200."""

    KEY = "<Key>datasets/data_1/table</Key>"

    def do_GET(self):
        self.reply(f"<ListBucketResult><Contents>{self.KEY}<Size>1</Size></Contents></ListBucketResult>")

    def do_POST(self):
        self.server.deletes.append(self.rfile.read(int(self.headers["content-length"])))
        self.reply(f"<DeleteResult><Error>{self.KEY}<Code>AccessDenied</Code></Error></DeleteResult>")

    def do_HEAD(self):
        self.send_error(404)

    def reply(self, text):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def test_a_delete_that_the_bucket_denies_does_not_count_as_done(configure, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), DenyingBucket) as bucket:
        bucket.deletes = []
        threading.Thread(target=bucket.serve_forever, args=(0.02,), daemon=True).start()
        place = {"ENDPOINT_URL": f"http://127.0.0.1:{bucket.server_port}", "DEFAULT_REGION": "us-east-1"}
        keys = {"ACCESS_KEY_ID": "test", "SECRET_ACCESS_KEY": "test", "EC2_METADATA_DISABLED": "true"}
        for name, value in (place | keys).items():
            monkeypatch.setenv(f"AWS_{name}", value)
        configure(storage_url="s3://bucket")
        with pytest.raises(Unavailable):
            storage.remove(storage.dataset_folder("data_1"))
        bucket.shutdown()
    s3fs.S3FileSystem.clear_instance_cache()
    assert b"data_1/table" in bucket.deletes[0]
