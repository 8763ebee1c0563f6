"""One team's session against real Label Studio, Redis and PostgreSQL or SQLite, with seeded faults in its midst.

Workers are threads here, so that a fault can strike at any one request or SQL statement. A killed worker is an
exception that nothing handles, after which its lease is left to expire and all that it held in memory is gone.
"""

import random
import sqlite3
import threading
from collections import Counter
from contextlib import suppress

import httpx
from redis import RedisError
from sqlalchemy import event, update
from sqlalchemy.exc import OperationalError, SQLAlchemyError
from waitress import create_server

from rulemill.config import Config
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.service import Service
from rulemill.jobs.steps import run_step, tick
from rulemill.jobs.workshop import Workshop
from rulemill.resources import label_config
from rulemill.store.tables import Run
from rulemill.studio.api import Studio
from rulemill.studio.client import Client
from rulemill.web.app import create_app
from tests.support.studio import choice, comments, picked

STRIKING = [
    "kill",
    "kill unheard",
    "kill in store",
    "500",
    "500 unheard",
    "429",
    "401",
    "slow",
    "studio down",
    "database down",
    "disk full",
    "redis wiped",
]
STANDING = [
    "redis down",
    "web killed",
    "webhooks dropped",
    "webhooks doubled",
    "webhooks reordered",
    "two workers",
    "review deleted",
]
FAULTS = [*STRIKING, *STANDING, "project recreated"]
TASKS, HELD_OUT = comments()[:22], comments()[100:]


class Killed(BaseException):
    pass


class Session:
    def __init__(self, studio, redis_server, home, database_url=None):
        self.studio, self.redis = studio, redis_server
        self.config = Config(
            home=home,
            studio_url=studio.url,
            studio_key=studio.login.token,
            redis_url=redis_server.url,
            database_url=database_url,
            scored_tasks=20,
        )
        self.fault, self.countdown, self.struck = None, 0, Counter()
        self.held_back, self.has_model = [], False
        self.shops = [self._new_worker(), self._new_worker()]
        self._restart_web()
        self.server = create_server(lambda *request: self.app(*request), host="127.0.0.1", port=0)
        threading.Thread(target=self.server.run, daemon=True).start()
        self.url = f"http://127.0.0.1:{self.server.effective_port}"

    def play(self, seed=None):
        """What is mirrored and served in the end. Without a seed, nothing goes wrong."""
        chance = random.Random(seed)
        acts = [self.connect, self.label_and_accept, self.change_minds_and_name_a_theme]
        # Each seed starts at another fault, so that a few seeds in a row meet them all.
        faults = [
            None if seed is None else FAULTS[(seed * len(acts) + place) % len(FAULTS)] for place in range(len(acts))
        ]
        chance.shuffle(faults)
        if "project recreated" in faults:
            self.connect()
            self.work()
            self.close(server=False)
            self.has_model, self.struck["project recreated"] = False, 1
        for act, fault in zip(acts, faults, strict=True):
            self._begin(fault, chance)
            act()
            if fault == "review deleted" and self.has_model:
                self.work()  # An answer that Rulemill never got to read goes with its project.
                self.project.review().delete()
            self.work()
            self._check_serving()
            self._end()
            self.work(timer=True)
            self.has_model = True
        return self._outcome()

    def close(self, server=True):
        review = self.project.review()
        self.project.delete()
        review.delete()
        if server:
            self.server.task_dispatcher.shutdown()
            self.server.trigger.pull_trigger(lambda: [each.close() for each in list(self.server._map.values())])
            for holder in (*self.shops, self.service):
                holder.store.engine.dispose()

    # What people do.

    def connect(self):
        tasks = [
            {"data": {"text": text}, "annotations": [{"result": [choice("label", label)]}] if row < 12 else []}
            for row, (text, label) in enumerate(TASKS)
        ]
        self.project = self.studio.project(label_config("topics"), tasks)
        self.ids = [task["id"] for task in self.project.tasks(fields="task_only")]
        self.project.call(
            "POST",
            "/api/ml/",
            {"project": self.project.id, "url": self.url, "title": "Rulemill", "extra_params": {"encoder": "none"}},
        )

    def label_and_accept(self):
        self.annotations = [self.project.annotate(self.ids[row], choice("label", TASKS[row][1])) for row in (12, 13)]
        self._write_rule(label="Refund", edit="money back")

    def change_minds_and_name_a_theme(self):
        self.project.call(
            "PATCH", f"/api/annotations/{self.annotations[0]['id']}/", {"result": [choice("label", "Praise")]}
        )
        self.project.call("DELETE", f"/api/annotations/{self.annotations[1]['id']}/")
        self.project.act("delete_tasks", self.ids[:2])
        self._write_rule(name="Gifts", added="voucher, gift")

    def _write_rule(self, **answer):
        review = self.project.review()
        review.answer(review.open_cards("own")[0], **answer)

    # Rulemill at work.

    def work(self, timer=False):
        """Until the queues are empty. With the timer, until a round of it finds nothing wrong."""
        for _ in range(6 if timer else 1):
            if timer:
                tick(self.shops[0])
                self.project.backends() if not self.shops[0].store.projects.find(self.project.id) else None
            workers = [
                threading.Thread(target=self._drain, args=(number,))
                for number in range(1 + (self.fault == "two workers"))
            ]
            for worker in workers:
                worker.start()
            for worker in workers:
                worker.join()
            if not timer or not any(run.error for run in self.service.store.runs.all(self.project.id)):
                return
        raise AssertionError([run.error for run in self.service.store.runs.all(self.project.id)])

    def _drain(self, number):
        with suppress(RedisError):
            while job := self._next_job(self.shops[number]):
                try:
                    run_step(self.shops[number], *job.args)
                except (Killed, SQLAlchemyError):
                    self.shops[number].store.engine.dispose()
                    self.shops[number] = self._new_worker()

    @staticmethod
    def _next_job(shop):
        job_ids = ((queue, shop.scheduler.redis.lpop(queue.key)) for queue in shop.scheduler.queues.values())
        return next((queue.fetch_job(job_id.decode()) for queue, job_id in job_ids if job_id), None)

    def _new_worker(self):
        shop, real = Workshop(self.config), httpx.HTTPTransport()
        shop.studio = Studio(
            Client(self.config, _Through(lambda request: self._on_request(shop, real, request)), shop.checkpoint)
        )
        event.listen(shop.store.engine, "before_cursor_execute", lambda _c, _k, sql, *_: self._on_statement(shop, sql))
        shop.is_dead = False
        return shop

    def _restart_web(self):
        self.service = service = Service(self.config)
        notify = service.notify

        def deliver(*webhook):
            if self.fault == "webhooks reordered":
                self.held_back.append(webhook)
            elif self.fault != "webhooks dropped":
                for _ in range(1 + (self.fault == "webhooks doubled")):
                    notify(*webhook)

        service.notify = deliver
        self.app = create_app(service, on_loopback=True)

    # Faults.

    def _begin(self, fault, chance):
        in_store = fault in ("kill in store", "database down", "disk full")
        self.fault, self.countdown = fault, chance.randrange(25 if in_store else 12)
        if fault == "review deleted" and not self.has_model:
            return
        self.struck[fault] += fault in STANDING
        if fault == "redis down":
            self.redis.stop()
        elif fault == "web killed":
            self._restart_web()

    def _end(self):
        fault, self.fault = self.fault, None
        if fault == "redis down":
            self.redis.start()
        while self.held_back:
            self.service.notify(*self.held_back.pop())
        with self.service.store.engine.begin() as connection:
            connection.execute(update(Run).values(expires_at=0))  # As after the lease's fifteen seconds.

    def _strikes(self, *faults):
        if self.fault not in faults:
            return False
        self.countdown -= 1
        self.struck[self.fault] += self.countdown == -1
        lasts = self.fault in ("studio down", "database down", "disk full", "401")
        return self.countdown < 0 if lasts else self.countdown == -1

    def _on_request(self, shop, real, request):
        writes = request.method != "GET"
        if self._strikes("kill"):
            self._kill(shop)
        if self._strikes("500", "429", "401"):
            return httpx.Response(int(self.fault))
        if self._strikes("studio down"):
            raise httpx.ConnectError("refused")
        if self._strikes("redis wiped"):
            self.redis.client.flushall()
        response = real.handle_request(request)
        # These let the request take effect, and lose its answer. They strike writes, where that matters.
        if writes and self.countdown > 2 and self.fault in ("kill unheard", "500 unheard", "slow"):
            self.countdown %= 3
        if writes and self._strikes("kill unheard", "500 unheard", "slow"):
            response.close()
            if self.fault == "kill unheard":
                self._kill(shop)
            if self.fault == "slow":
                raise httpx.ReadTimeout("too slow")
            return httpx.Response(500)
        return response

    def _on_statement(self, shop, sql):
        if shop.is_dead or self._strikes("kill in store"):
            self._kill(shop)
        if self._strikes("database down") or (not sql.startswith("SELECT") and self._strikes("disk full")):
            raise OperationalError(sql, None, sqlite3.OperationalError(self.fault))

    @staticmethod
    def _kill(shop):
        shop.is_dead = True
        raise Killed

    # What must hold.

    def _predictions(self, texts):
        body = {"project": str(self.project.id), "tasks": [{"data": {"text": text}} for text in texts]}
        return self.app.test_client().post("/predict", json=body).json["results"]

    def _check_serving(self):
        if self.has_model:
            assert picked(self._predictions([TASKS[5][0]])[0]), f"no model was served during {self.fault}"

    def _outcome(self):
        store, review = self.service.store, self.project.review()
        project = store.projects.get(self.project.id)
        assert len(store.projects.all()) == len(self.project.webhooks()) == len(review.webhooks()) == 1
        open_cards = Counter(
            (card["data"]["title"], str(card["data"]["card"]["terms"])) for card in review.open_cards()
        )
        assert max(open_cards.values()) == 1, open_cards
        assert all(len(task["predictions"]) <= 1 for task in self.project.tasks() + review.tasks())
        assert len(self.project.tabs()) == len(self.project.call("GET", "/api/dm/views/", project=project.id)) == 4
        guesses = self._predictions([text for text, _ in HELD_OUT])
        return {
            "labels": {self.ids.index(task.id): task.answers for task in store.mirror.after(project.id, 0, 100)},
            "rules": [(rule.kind, rule.kept, rule.label) for rule in Ledger(store, project).rulings],
            "answers": sum(bool(card["annotations"]) for card in review.tasks()),
            "config": self.project.config(),
            "accuracy": sum(picked(guess) == [label] for guess, (_, label) in zip(guesses, HELD_OUT, strict=True))
            / len(HELD_OUT),
        }


class _Through(httpx.BaseTransport):
    def __init__(self, handle):
        self.handle_request = handle
