"""The mirror follows a real Label Studio through bulk edits, a slice at a time."""

import pytest

from rulemill.config import Config
from rulemill.jobs.learn import learn
from rulemill.jobs.lease import Lease
from rulemill.jobs.scheduler import Reason
from rulemill.jobs.workshop import Turn, Workshop
from rulemill.resources import label_config
from rulemill.store.tables import Project
from tests.support.studio import choice


class Reader:
    def __init__(self, shop, project):
        self.shop, self.id = shop, project.id
        shop.store.projects.add(Project(id=self.id, uid=shop.studio.project(self.id).uid, settings={"encoder": "none"}))

    def turn(self, *reasons):
        turn = Turn(Lease(self.shop.store.runs, self.id, "learn"), set(reasons))
        learn(self.shop, self.shop.store.projects.get(self.id), turn)
        return turn.has_more

    def turns(self, reason):
        count = 1
        while self.turn(reason if count == 1 else Reason.MORE):
            count += 1
        return count

    def labels(self):
        return {task.id: task.answers.get("label") for task in self.shop.store.mirror.after(self.id, 0, 10_000)}

    def texts(self):
        return self.shop.store.texts.some(self.id, 10)


@pytest.fixture
def reader_of(studio, redis_server, tmp_path):
    config = Config(home=tmp_path, studio_url=studio.url, studio_key=studio.login.token, redis_url=redis_server.url)
    return lambda project: Reader(Workshop(config), project)


def test_bulk_edits_and_deletions_are_read_in_slices_and_hold_up_no_label(new_project, reader_of, monkeypatch):
    project = new_project(tasks=[])
    labelled = [{"result": [choice("label", "Praise")]}]
    ids = project.add({"data": {"text": f"text {row}"}, "annotations": labelled} for row in range(1100))
    reader = reader_of(project)
    reader.turns(Reason.ANYTHING)

    project.act("delete_tasks_annotations", ids)
    assert reader.turn(Reason.LABELS)
    assert reader.labels()[ids[-1]] == ["Praise"]
    project.annotate(ids[0], choice("label", "Refund"))
    assert reader.turn(Reason.LABELS)
    assert reader.labels()[ids[0]] == ["Refund"]
    reader.turns(Reason.MORE)
    assert reader.labels() == dict.fromkeys(ids) | {ids[0]: ["Refund"]}

    # Wherever the ids are halved, the first and the last task fall into different ranges.
    deleted = {*ids[::250], ids[-1]}
    monkeypatch.setattr("rulemill.jobs.read_tasks._REPAIRS_PER_TURN", 1)
    project.act("delete_tasks", deleted)
    assert reader.turns(Reason.ANYTHING) > 1
    assert reader.labels().keys() == set(ids) - deleted


def test_start_training_reads_what_a_bulk_edit_hid(new_project, reader_of):
    project = new_project(labelled=3, size=3)
    reader = reader_of(project)
    reader.turns(Reason.ANYTHING)
    first, old = next(iter(reader.labels().items()))

    project.call("POST", "/api/labels/bulk", {"project": project.id, "old_label": old, "new_label": ["Renamed"]})
    reader.shop.store.projects.update(reader.shop.store.projects.get(project.id), since="2999-01-01T00:00:00.000000Z")
    reader.turns(Reason.AFRESH)

    assert reader.labels()[first] == ["Renamed"]


def test_a_file_that_label_studio_cannot_deliver_stops_nothing_and_deletes_no_text(new_project, reader_of):
    config = label_config("topics").replace('value="$text"', 'value="$text" valueType="url"')
    project = new_project(config, [{"data": {"text": "/data/upload/1/of-another-installation.txt"}}])
    reader = reader_of(project)
    reader.turns(Reason.ANYTHING)
    [task] = reader.shop.store.mirror.after(project.id, 0, 10)
    assert reader.texts() == []

    reader.shop.store.mirror.save(project.id, [task], {(task.id, "text"): "read earlier"})
    project.annotate(task.id, choice("label", "Refund"))
    reader.turns(Reason.LABELS)

    assert (reader.labels(), reader.texts()) == ({task.id: ["Refund"]}, ["read earlier"])


def test_reading_makes_label_studio_predict_nothing(rulemill, new_project, reader_of):
    project = new_project(labelled=2, size=5)
    project.call("POST", "/api/ml/", {"project": project.id, "url": rulemill.url, "title": "Rulemill"})
    rulemill.trained(project)
    project.update(evaluate_predictions_automatically=True)
    [added] = project.add([{"data": {"text": ""}}])
    studio = reader_of(project).shop.studio

    studio.project(project.id)

    assert [task["predictions"] for task in studio.page(project.id, ids=[added]).tasks] == [[]]
    assert sum(len(task["annotations"]) for task in studio.page(project.id).tasks) == 2
