"""Rulemill as an admin runs it: commands in processes of their own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx

from rulemill.config import Config
from rulemill.studio.local import free_port
from tests.support.servers import eventually

COMMAND = [sys.executable, "-m", "rulemill"]


class Installation:
    def __init__(self, home, studio=None, **settings):
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"RULEMILL_HOME": str(home), "RULEMILL_BACKEND_URL": self.url}
        if studio:
            self.settings |= {"LABEL_STUDIO_URL": studio.url, "LABEL_STUDIO_API_KEY": studio.login.token}
        self.settings |= settings
        self.log = home / "test.log"

    def environment(self, **changes):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("RULEMILL_", "LABEL_STUDIO_"))
        }
        return inherited | {"COLUMNS": "200"} | self.settings | changes

    def config(self):
        return Config(
            **{
                name.removeprefix("RULEMILL_").lower() if name.startswith("RULEMILL_") else name: value
                for name, value in self.settings.items()
                if name != "RULEMILL_BACKEND_URL"
            }
        )

    def run(self, *arguments, status=0, **changes):
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment(**changes), capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, *arguments, **changes):
        with self.log.open("ab") as log:
            command = [*COMMAND, *map(str, arguments)]
            return subprocess.Popen(
                command, env=self.environment(**changes), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @contextmanager
    def serving(self, *options):
        server = self.start("serve", "--port", self.port, *options)
        try:
            eventually(lambda: self.is_up() or server.poll() is not None)
            assert server.poll() is None, self.log.read_text()
            yield server
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(60)
            finally:
                server.kill()

    def is_up(self):
        try:
            return httpx.get(f"{self.url}/health").is_success
        except httpx.HTTPError:
            return False

    def status(self, project):
        """None until the backend knows the project."""
        known = httpx.get(f"{self.url}/status", timeout=30).json()["projects"]
        return next((each for each in known if each["id"] == project.id), None)

    def trained(self, project):
        return eventually(lambda: (status := self.status(project)) and status["version"])

    def predict(self, project, data):
        """The prediction for a task that is not in the project."""
        body = {"project": str(project.id), "label_config": project.config(), "tasks": [{"data": data}]}
        return httpx.post(f"{self.url}/predict", json=body, timeout=60).raise_for_status().json()["results"][0]
