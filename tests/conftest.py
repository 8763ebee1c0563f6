"""Real parts for the tests: Label Studio, Redis, PostgreSQL and Chromium. Each starts on first use."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from rulemill.studio import local
from tests.support.editor import logged_in
from tests.support.installation import Installation
from tests.support.servers import Postgres, RedisServer, require
from tests.support.studio import RealStudio


@pytest.fixture(scope="session")
def studio(tmp_path_factory):
    # Its first start takes a minute, so while you work on tests, keep one: python -m tests.support.studio
    if kept := os.environ.get("TEST_STUDIO"):
        yield RealStudio((Path(kept) / "url").read_text(), Path(kept))
        return
    data = tmp_path_factory.mktemp("label-studio")
    with local.running(data, local.free_port()) as url:
        yield RealStudio(url, data)


@pytest.fixture(scope="session")
def rulemill(studio, tmp_path_factory):
    """One `rulemill serve` with default settings, but for a quicker timer, which many projects share."""
    installation = Installation(tmp_path_factory.mktemp("home"), studio, RULEMILL_POLL_SECONDS="5")
    with installation.serving():
        yield installation


@pytest.fixture
def redis_server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    program = require(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    offline = [
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=offline)


@pytest.fixture
def editor(browser, studio):
    with logged_in(browser, studio) as editor:
        yield editor
