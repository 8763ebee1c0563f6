"""docker-compose.yml without a Docker engine: Compose reads it, and its commands run as plain processes."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest
import yaml

from rulemill.studio.local import free_port
from tests.support.installation import Installation
from tests.support.servers import eventually, require
from tests.support.studio import choice, picked

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    for name in ("docker-compose.yml", "Dockerfile", "Makefile"):
        shutil.copy(ROOT / name, folder)
    subprocess.run(["make", ".env"], cwd=folder, check=True, capture_output=True)
    has_plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    compose = ["docker", "compose"] if has_plugin else [require(shutil.which("docker-compose"), "Docker Compose")]
    return yaml.safe_load(subprocess.run([*compose, "config"], cwd=folder, check=True, capture_output=True).stdout)[
        "services"
    ]


def test_the_services_are_wired_to_each_other(services):
    settings, studio = services["backend"]["environment"], services["label-studio"]
    for variable, service in (("RULEMILL_BACKEND_URL", "backend"), ("LABEL_STUDIO_URL", "label-studio")):
        assert [urlsplit(settings[variable]).hostname] == services[service]["networks"]["default"]["aliases"]
    assert "." in urlsplit(settings["RULEMILL_BACKEND_URL"]).hostname
    assert settings["LABEL_STUDIO_API_KEY"] == studio["environment"]["LABEL_STUDIO_USER_TOKEN"]
    assert (
        urlsplit(settings["RULEMILL_DATABASE_URL"]).password == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
    )
    assert all("healthcheck" in service for service in services.values())


def test_its_commands_make_a_cluster_that_outlives_kills_and_outages(services, studio, new_project, postgres, tmp_path):
    redis_port, settings = str(free_port()), services["backend"]["environment"]
    shared = settings | {
        "LABEL_STUDIO_URL": studio.url,
        "LABEL_STUDIO_API_KEY": studio.login.token,
        "RULEMILL_REDIS_URL": settings["RULEMILL_REDIS_URL"].replace("redis:6379", f"127.0.0.1:{redis_port}"),
        "RULEMILL_DATABASE_URL": postgres.new_database(),
        "RULEMILL_POLL_SECONDS": "3",
    }
    del shared["RULEMILL_BACKEND_URL"]
    started = []

    def start(service, machine):
        """Each has a home of its own, as on a machine of its own; and listens on loopback only."""
        (tmp_path / machine).mkdir(exist_ok=True)
        node = Installation(tmp_path / machine, **shared)
        changes = {"9090": node.port, "0.0.0.0": "127.0.0.1"}
        started.append(node.start(*(changes.get(word, word) for word in services[service]["command"][1:])))
        return node, started[-1]

    def start_redis():
        command = [word.replace("6379", redis_port) for word in services["redis"]["command"]]
        started.append(subprocess.Popen([*command, "--bind", "127.0.0.1"], cwd=tmp_path, stdout=subprocess.DEVNULL))
        return started[-1]

    def is_healthy(service, environment):
        command = [word.replace("6379", redis_port) for word in services[service]["healthcheck"]["test"][1:]]
        return not subprocess.run(command, env=environment, capture_output=True).returncode

    try:
        redis = start_redis()
        (web, first_web), (second_web, _) = start("backend", "web"), start("backend", "second-web")
        (node, first_worker), (_, second_worker) = start("quick-worker", "worker"), start("worker", "second-worker")
        eventually(lambda: is_healthy("redis", os.environ | services["redis"]["environment"]))
        eventually(lambda: web.is_up() and second_web.is_up() and is_healthy("worker", node.environment()))
        project, text = new_project(labelled=30, size=40), {"text": "I cannot log in to my account"}
        web.run("connect", project.id)
        eventually(lambda: picked(second_web.predict(project, text)) == ["Account"])
        assert httpx.get(f"{web.url}/status", headers={"Host": "rulemill.internal:9090"}).status_code == 401

        project.annotate(project.tasks()[-1]["id"], choice("label", "Praise"))
        for process in (first_worker, first_web, redis):
            process.kill()
        redis.wait()
        project.annotate(project.tasks()[-2]["id"], choice("label", "Praise"))
        postgres.stop()
        try:
            assert picked(second_web.predict(project, text)) == ["Account"], "the last model is still served"
            assert httpx.post(f"{second_web.url}/setup", json={"project": str(project.id)}).is_success
        finally:
            postgres.start()
        start_redis()

        eventually(lambda: (status := second_web.status(project))["labelled"] == 32 and not status["errors"])
        second_worker.send_signal(signal.SIGTERM)
        assert second_worker.wait(60) == 0
        assert settings["RULEMILL_SECRET"] not in "".join(log.read_text() for log in tmp_path.glob("*/test.log"))
    finally:
        for process in started:
            process.kill()
