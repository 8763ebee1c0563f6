"""What is done to the predictions that Label Studio stores."""

from rulemill.jobs.publish import FINISHED_GRACE, OPEN_GRACE, plan
from rulemill.store.tables import Task
from rulemill.studio.predictions import Stored, content
from tests.support.studio import choice

NOW = 1e9
WANTED = {"model_version": "rulemill-9", "score": 0.8, "result": [choice("label", "A")]}
OPEN = Task(project_id=1, id=1, draw=0.5)


def stored(number, version="Rulemill", label="A", score=0.8, age=0, is_parent=False):
    return Stored(number, version, content({"result": [choice("label", label)]}), score, NOW - age, is_parent)


def finished(ago):
    return Task(project_id=1, id=1, draw=0.5, finished=True, annotated_at=NOW - ago)


def planned(*predictions, task=OPEN, tab="", oldest_open=1):
    return plan(predictions, WANTED, "Rulemill", tab, task, NOW, oldest_open)


def test_an_open_task_gets_one_standing_prediction():
    assert planned().create == WANTED | {"model_version": "Rulemill"}
    assert planned(task=finished(0)).create is None


def test_it_is_changed_in_place_and_only_when_that_matters():
    assert planned(stored(1, label="B")).update == {1: {"result": WANTED["result"], "score": 0.8}}
    assert planned(stored(1, score=0.5)).update
    assert not planned(stored(1, score=0.75)).requests
    assert not planned(stored(1, label="B"), task=finished(0)).requests


def test_the_streams_prediction_becomes_the_standing_one_once_it_is_outdated():
    current = planned(stored(1, "rulemill-9"))
    assert (current.create, current.requests) == (None, 0)
    assert planned(stored(1, "rulemill-8")).update == {1: {"model_version": "Rulemill"}}


def test_a_task_joins_and_leaves_a_tab_by_its_version():
    assert planned(stored(1), tab="Rulemill: tab").update == {1: {"model_version": "Rulemill: tab"}}
    assert planned(stored(1, "Rulemill: tab")).update == {1: {"model_version": "Rulemill"}}


def test_surplus_predictions_go_only_when_nobody_can_have_them_open():
    old = stored(1), stored(2, "rulemill-8-abc", age=10 * OPEN_GRACE)
    assert planned(*old, oldest_open=8).delete == [], "its model was served until lately"
    assert planned(*old, oldest_open=9).delete == [2]
    assert planned(stored(1), stored(2, age=600)).delete == []


def test_a_task_that_waits_for_a_second_annotator_keeps_what_the_first_saw():
    waiting = Task(project_id=1, id=1, draw=0.5, labelled=True)
    assert not planned(stored(1, label="B"), task=waiting).requests
    assert planned(task=waiting).create is None


def test_a_finished_task_keeps_just_the_prediction_that_its_annotation_came_from():
    both = stored(1), stored(2, "rulemill-8", is_parent=True)
    assert planned(*both, task=finished(1)).look_again_at == NOW - 1 + FINISHED_GRACE
    done = planned(*both, task=finished(FINISHED_GRACE))
    assert (done.delete, done.look_again_at) == ([1], None)
