"""Bursts merge and no event is lost, on a real Redis and on the embedded one."""

import os
import stat
import time

import pytest
from sqlalchemy import event

from rulemill.config import Config
from rulemill.jobs import steps
from rulemill.jobs.background import redis_answers
from rulemill.jobs.children import Children
from rulemill.jobs.private_redis import is_recent, socket_path
from rulemill.jobs.scheduler import QUICK, Reason, Step
from rulemill.jobs.status import status
from rulemill.jobs.worker import new_worker
from rulemill.jobs.workshop import Workshop
from rulemill.store.runs import LEASE_SECONDS
from tests.support.servers import eventually
from tests.support.stores import add_project


@pytest.fixture(params=["redis-server", "embedded"])
def shop(request, tmp_path):
    config = Config(home=tmp_path)
    environment = os.environ | {"RULEMILL_HOME": str(tmp_path)} | ({"PATH": ""} if request.param == "embedded" else {})
    with Children([["rulemill.jobs.private_redis"]], environment):
        eventually(lambda: redis_answers(config), every=0.05)
        assert stat.S_IMODE(socket_path(config).parent.stat().st_mode) == 0o700
        workshop = Workshop(config)
        for project_id in (1, 2):
            add_project(workshop.store, project_id, size=0)
        yield workshop
    assert not redis_answers(config)


def runs_of(shop, monkeypatch, during=lambda project, turn: None):
    runs = []

    def learn(_shop, project, turn):
        runs.append((project.id, turn.reasons))
        during(project, turn) if len(runs) < 4 else None

    monkeypatch.setitem(steps.WORK, Step.LEARN, learn)
    new_worker(shop, [QUICK]).work(burst=True)
    return runs


def test_a_burst_makes_one_run_for_each_project(shop, monkeypatch):
    for _ in range(50):
        shop.scheduler.request(Step.LEARN, 1, Reason.LABELS)
        shop.scheduler.request(Step.LEARN, 2)
    assert runs_of(shop, monkeypatch) == [(1, {"labels"}), (2, {"anything"})]


def test_events_during_a_run_make_exactly_one_more_even_if_another_worker_takes_the_job(shop, monkeypatch):
    def events(_project, turn):
        if turn.reasons == {"anything"}:
            for _ in range(3):
                shop.scheduler.request(Step.LEARN, 1, Reason.LABELS)
                new_worker(shop, [QUICK]).work(burst=True)

    shop.scheduler.request(Step.LEARN, 1)
    assert runs_of(shop, monkeypatch, events) == [(1, {"anything"}), (1, {"labels"})]


def test_a_large_project_does_not_starve_a_small_one(shop, monkeypatch):
    def work_on(project, turn):
        turn.has_more = project.id == 1

    shop.scheduler.request(Step.LEARN, 1)
    shop.scheduler.request(Step.LEARN, 2)
    assert [project for project, _ in runs_of(shop, monkeypatch, work_on)] == [1, 2, 1, 1]


def test_a_job_cannot_name_a_function_to_call(shop, monkeypatch, capsys):
    shop.scheduler.request(Step.LEARN, 1)
    [job] = shop.scheduler.queues[QUICK].jobs
    shop.scheduler.redis.hset(job.key, "success_callback_name", "builtins.print")
    assert len(runs_of(shop, monkeypatch)) == 1
    assert "redis.client" not in capsys.readouterr().out


def test_a_step_that_was_paused_past_its_lease_stops(shop, monkeypatch):
    went_on = []

    def pause(project, _turn):
        later = time.time() + 2 * LEASE_SECONDS
        monkeypatch.setattr(time, "time", lambda: later)
        if project.id == 2:
            assert shop.store.runs.acquire(project.id, Step.LEARN, "another worker")
        shop.checkpoint()
        went_on.append(project.id)

    shop.scheduler.request(Step.LEARN, 1)
    shop.scheduler.request(Step.LEARN, 2)
    assert len(runs_of(shop, monkeypatch, pause)) == 2
    assert went_on == [1]


def test_the_timer_repeats_a_wiring_that_failed_even_if_an_earlier_one_succeeded(shop):
    for project in shop.store.projects.all():
        shop.store.projects.update(project, wired_at=time.time())
    shop.scheduler.request(Step.WIRE, 1)
    new_worker(shop, [QUICK]).work(burst=True)  # It fails, as there is no Label Studio.

    steps.tick(shop)

    assert [shop.scheduler.is_queued(Step.WIRE, project_id) for project_id in (1, 2)] == [True, False]


def test_the_status_tells_while_the_store_takes_no_writes(shop, monkeypatch):
    def problem_after_a_run(takes_writes):
        event.listen(
            shop.store.engine, "checkout", lambda link, *_: link.execute(f"PRAGMA query_only={not takes_writes}")
        )
        shop.scheduler.request(Step.LEARN, 1)
        assert len(runs_of(shop, monkeypatch)) == takes_writes
        shop.scheduler.heartbeat()
        return status(shop.store, shop.scheduler).problem

    assert "readonly database" in problem_after_a_run(takes_writes=False)
    assert problem_after_a_run(takes_writes=True) is None


@pytest.mark.parametrize(
    ("version", "expected"), [("Redis server v=6.0.16 sha=0:0", False), ("6.2.0", True), ("10.0.1", True), ("", False)]
)
def test_a_redis_that_is_too_old_for_rq_is_told(version, expected):
    assert is_recent(version) == expected
