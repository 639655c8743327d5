"""Redis, PostgreSQL and an S3 server, started for one run."""

import json
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import botocore.config
import botocore.exceptions
import botocore.session
import psycopg
import redis

from tests.support.processes import Process, free_port, listening
from tests.support.service import Service
from tests.support.waiting import eventually


class MissingProgram(Exception):
    pass


def program(name):
    """A program's path. Debian keeps PostgreSQL's off PATH, where pg_config knows to find them."""
    path = os.environ["PATH"] + os.pathsep + "/usr/sbin"
    if name in ("initdb", "postgres") and shutil.which("pg_config"):
        path = subprocess.check_output(["pg_config", "--bindir"], text=True).strip() + os.pathsep + path
    if found := shutil.which(name, path=path):
        return found
    raise MissingProgram(f"{name} is not installed")


def certificate(folder, host):
    """The files of a self-signed certificate for `host`, and of its key."""
    request = f"req -x509 -newkey rsa:2048 -nodes -keyout key -out certificate -subj /CN={host}"
    request += f" -addext subjectAltName=DNS:{host}"
    subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return folder / "certificate", folder / "key"


class Server(Process):
    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_):
        self.kill()

    def start(self):
        super().start()
        eventually(lambda: self.check() and self.answers(), seconds=120, pause=0.1)
        return self

    def answers(self):
        return listening(self.port)


class Redis(Server):
    """By default it keeps nothing on disk, so a restart loses every message."""

    def __init__(self, folder, arguments=("--save", "")):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", folder]
        super().__init__([program("redis-server"), *arguments, *place], folder / "redis.log")


class Sentinel(Server):
    """One sentinel, which watches a master and its replica."""

    MASTER, PASSWORD = "main", "for-the-sentinel"

    def __init__(self, folder):
        options = ["--save", "", "--repl-diskless-sync-delay", 0]
        self.master = Redis(folder, options)
        self.replica = Redis(folder, [*options, "--replicaof", "127.0.0.1", self.master.port])
        self.port = free_port()
        self.url = f"sentinel://127.0.0.1:{self.port}/0"
        (folder / "sentinel.conf").write_text(
            f"bind 127.0.0.1\nport {self.port}\nrequirepass {self.PASSWORD}\n"
            f"sentinel monitor {self.MASTER} 127.0.0.1 {self.master.port} 1\n"
            f"sentinel down-after-milliseconds {self.MASTER} 2000\n"
        )
        command = [program("redis-server"), folder / "sentinel.conf", "--sentinel"]
        super().__init__(command, folder / "sentinel.log")

    def start(self):
        self.master.start()
        self.replica.start()
        with redis.Redis("127.0.0.1", self.replica.port) as replica:
            eventually(lambda: replica.info("replication")["master_link_status"] == "up")
        return super().start()

    def kill(self):
        super().kill()
        self.master.kill()
        self.replica.kill()

    def lose_master(self):
        self.master.kill()
        self.wait_for_output("+switch-master")


class Postgres(Server):
    def __init__(self, folder):
        initdb, postgres = program("initdb"), program("postgres")
        self.port = free_port()
        # PostgreSQL refuses to run as root, and another user cannot enter pytest's folders.
        self.home = Path(tempfile.mkdtemp(prefix="orienteer-postgres-"))
        options = {"cwd": self.home} | ({"user": "nobody"} if os.geteuid() == 0 else {})
        if "user" in options:
            shutil.chown(self.home, "nobody")
        setup = [
            initdb,
            "-D",
            "data",
            "-U",
            "orienteer",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        ]
        subprocess.run(setup, check=True, capture_output=True, **options)
        command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        super().__init__(
            [*command, "-c", "dynamic_shared_memory_type=mmap"], folder / "postgres.log", **options
        )

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.home, ignore_errors=True)

    def url(self, database):
        return f"postgresql://orienteer@127.0.0.1:{self.port}/{database}"

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True

    def new_database(self, name=None):
        name = name or f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class PgBouncer(Server):
    """In transaction mode, with few connections, so that a client's transactions meet different ones."""

    def __init__(self, folder, postgres):
        self.port = free_port()
        (postgres.home / "users").write_text('"orienteer" ""\n')
        (postgres.home / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n"
        )
        super().__init__(
            [program("pgbouncer"), "pgbouncer.ini"], folder / "pgbouncer.log", **postgres.options
        )


class S3(Server):
    """SeaweedFS, with one bucket."""

    BUCKET = "orienteer"

    def __init__(self, folder):
        self.port, access, secret = free_port(), secrets.token_hex(8), secrets.token_hex(16)
        endpoint = f"http://127.0.0.1:{self.port}"
        self.environment = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": access,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        patience = botocore.config.Config(retries={"total_max_attempts": 1}, read_timeout=10, proxies={})
        self.client = botocore.session.Session().create_client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=access,
            aws_secret_access_key=secret,
            config=patience,
        )
        home = folder / "s3"
        home.mkdir()
        identity = {
            "name": "test",
            "credentials": [{"accessKey": access, "secretKey": secret}],
            "actions": ["Admin"],
        }
        (home / "identities.json").write_text(json.dumps({"identities": [identity]}))
        ports = [
            f"-{part}.port{kind}={free_port()}"
            for part in ("master", "volume", "filer")
            for kind in ("", ".grpc")
        ]
        command = [
            *(program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *ports),
            *("-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=64"),
            *("-volume.max=32", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock"),
            *("-s3", "-s3.config=identities.json", "-s3.ip.bind=127.0.0.1", "-s3.localSocket=s3.sock"),
            *(f"-s3.port={self.port}", f"-s3.port.grpc={free_port()}", "-s3.port.iceberg=0"),
        ]
        super().__init__(command, folder / "s3.log", cwd=home)

    def answers(self):
        with suppress(botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            if not self.client.list_buckets().get("Buckets"):
                self.client.create_bucket(Bucket=self.BUCKET)
            return self.client.put_object(Bucket=self.BUCKET, Key="probe", Body=b"ready" * 1000)

    def keys(self, prefix):
        return [
            item["Key"]
            for item in self.client.list_objects_v2(Bucket=self.BUCKET, Prefix=prefix).get("Contents", ())
        ]


class Servers:
    def __init__(self, folder):
        self.folder, self._running = folder, ExitStack()

    def __enter__(self):
        with ExitStack() as running:
            self.redis, self.s3, self.postgres = (
                running.enter_context(each(self.folder)) for each in (Redis, S3, Postgres)
            )
            self._running = running.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def installation(self, folder, **settings):
        """A new installation on these servers, with no process started. One may use the broker at a time."""
        prefix = secrets.token_hex(4)
        places = {
            "database_url": self.postgres.new_database(),
            "broker_url": self.redis.url,
            "storage_url": f"s3://{S3.BUCKET}/{prefix}",
            "data_dir": "/dev/null/none",  # so any use of a shared disk would fail
        }
        service = Service(folder, **places | settings)
        service.environment |= self.s3.environment
        service.prefix = prefix
        return service


@contextmanager
def production(servers, folder, workers=2, **settings):
    """`orienteer api` and single-threaded workers, which share nothing but the servers."""
    with servers.installation(folder, **settings) as service:
        service.start_apart(workers)
        yield service
