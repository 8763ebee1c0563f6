import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx

from rulemill.config import Config
from rulemill.jobs.service import Service
from rulemill.studio.local import HOST, free_port
from rulemill.web.server import serving
from tests.support.servers import eventually


def test_a_stopping_server_refuses_new_callers_and_answers_those_it_has(redis_server, tmp_path, monkeypatch):
    began, may_finish, port = threading.Event(), threading.Event(), free_port()

    def slow_setup(*_):
        began.set()
        may_finish.wait(30)
        return "finished"

    def is_refused():
        with socket.socket() as caller:
            return caller.connect_ex((HOST, port)) != 0

    monkeypatch.setattr(Service, "setup", slow_setup)
    with ThreadPoolExecutor() as threads, ExitStack() as server:
        server.enter_context(serving(Config(home=tmp_path, redis_url=redis_server.url), HOST, port, workers=False))
        answer = threads.submit(httpx.post, f"http://{HOST}:{port}/setup", json={"project": "1"}, timeout=30)
        assert began.wait(30)

        stopped = threads.submit(server.close)

        eventually(is_refused, seconds=5, every=0.05)
        assert not stopped.done()
        may_finish.set()
        assert answer.result().json() == {"model_version": "finished"}
        stopped.result()
