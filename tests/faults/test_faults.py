"""Set TEST_FAULT_SEEDS to a range such as 0-200 for a long run."""

import os

import pytest

from tests.faults.schedule import Session
from tests.support.servers import RedisServer

FIRST, LAST = map(int, os.environ.get("TEST_FAULT_SEEDS", "0-7").split("-"))


def play(studio, folder, seed, database_url=None):
    with RedisServer(folder) as redis:
        session = Session(studio, redis, folder, database_url)
        try:
            return session.play(seed), session.struck
        finally:
            session.close()


@pytest.fixture(scope="module")
def undisturbed(studio, tmp_path_factory):
    outcome, _ = play(studio, tmp_path_factory.mktemp("undisturbed"), None)
    assert outcome["rules"] == [("pattern", ("money back",), "Refund"), ("keywords", ("voucher", "gift"), "Gifts")]
    assert (len(outcome["labels"]), sum(map(bool, outcome["labels"].values()))) == (20, 11)
    return outcome


@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_faults_leave_no_trace(studio, postgres, undisturbed, tmp_path, seed, record_property):
    outcome, struck = play(studio, tmp_path, seed, postgres.new_database() if seed % 2 else None)

    record_property("struck", ",".join(struck.elements()))
    assert outcome == undisturbed | {"accuracy": pytest.approx(undisturbed["accuracy"], abs=0.01)}
