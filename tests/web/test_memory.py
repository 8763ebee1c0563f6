"""A real server under a cap on its memory, with requests at and past the limits."""

import json
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from rulemill.jobs.workshop import Workshop
from rulemill.resources import label_config
from rulemill.web.bodies import MAX_BODY_BYTES, MAX_BODY_VALUES
from tests.support.installation import Installation
from tests.support.stores import add_project, train

HEADROOM = 2**30
SENTENCE = "I want my money back. "


def tasks(text, count=1, value="$text", tag="Text"):
    config = label_config("topics").replace('"$text"', f'"{value}"').replace("<Text ", f"<{tag} ")
    return json.dumps({"project": "1", "label_config": config, "tasks": [{"data": {"text": text}}] * count})


def nested(content):
    return b'{"project": "1", "tasks": [{"data": {"a": [' + content + b"0]}}]}"


def requests():
    """Each with its status, and words of the answer."""
    passed_over = 200, '"result":[]'
    yield b" " * (MAX_BODY_BYTES + 1), 413, "32 MB"
    yield nested(b"[[]]," * (MAX_BODY_BYTES // 6)), 413, "3,000,000 values"
    yield nested(b"[" * 100_000), 400, "recursion limit"
    yield json.dumps({"project": "1", "tasks": [0] * 2_000_000}), 400, "tasks"
    yield tasks("a" * 1000, 1000, value="$text " * 150), 400, "50,000,000 characters"
    yield tasks("a", value=" " * 3_000_000), 400, "label config"
    yield tasks("a " * 15_000_000), *passed_over
    yield tasks("a" * 1_000_000, value="$text " * 3000), *passed_over
    yield tasks("<b>a" * 7_000_000, tag="HyperText"), *passed_over
    yield tasks(SENTENCE * 9000, 100), 200, "Refund"
    for _ in range(4):
        yield nested(b'{"a":0},' * (MAX_BODY_VALUES // 2 - 10)), *passed_over


def test_requests_at_and_past_the_limits_all_at_once_fit_into_a_gigabyte(tmp_path):
    commands = Installation(tmp_path)
    shop = Workshop(commands.config())
    add_project(shop.store)
    train(shop)

    def predict(body):
        return httpx.post(f"{commands.url}/predict", content=body, timeout=60)

    with commands.serving("--no-worker") as server, ThreadPoolExecutor(14) as callers:
        assert "Refund" in predict(tasks(SENTENCE)).text
        in_use = int(Path(f"/proc/{server.pid}/statm").read_text().split()[5]) * resource.getpagesize()
        resource.prlimit(server.pid, resource.RLIMIT_DATA, (in_use + HEADROOM,) * 2)

        answers = [(callers.submit(predict, body), *expected) for body, *expected in requests()]

        assert "Refund" in predict(tasks(SENTENCE)).text
        for answer, status, words in answers:
            assert (answer.result().status_code, words in answer.result().text) == (status, True), answer.result().text
