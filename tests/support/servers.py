"""Throw-away Redis and PostgreSQL servers on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
import redis

from rulemill.studio.local import free_port


def require(program, name):
    """CI has every program, so there a missing one is a failure."""
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return program


def eventually(check, seconds=90, every=0.7):
    """The first true result of `check`, which may also fail an assertion until then."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            assert result, f"still {result!r} after {seconds} s"
            return result
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(every)


class RedisServer:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self.client = redis.Redis.from_url(self.url)

    def start(self):
        program = require(shutil.which("redis-server"), "Redis")
        command = [program, "--bind", "127.0.0.1", "--port", str(self._port), "--save", "", "--dir", self._folder]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        eventually(self._answers, every=0.02)

    def stop(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class Postgres:
    def __enter__(self):
        found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
        self._program, self._port = require(found, "PostgreSQL"), free_port()
        self._folder = tempfile.mkdtemp(prefix="rulemill-postgres")
        # It refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        self._control("init", "-o", "--auth=trust --username=rulemill --encoding=UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._control("start", "--wait", "-l", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._control("stop", "--wait", "-m", "immediate")

    @contextmanager
    def frozen(self):
        """Its connections stay open, and nothing answers."""
        main = int(Path(self._folder, "data/postmaster.pid").read_text().split()[0])
        os.kill(main, signal.SIGSTOP)
        children = [int(each) for each in Path(f"/proc/{main}/task/{main}/children").read_text().split()]
        for child in children:
            os.kill(child, signal.SIGSTOP)
        try:
            yield
        finally:
            for process in (*children, main):
                os.kill(process, signal.SIGCONT)

    def new_database(self):
        name, server = f"test_{uuid4().hex}", f"postgresql://rulemill@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _control(self, *arguments):
        command = [self._program, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)
