"""Predictions, tabs and the blind sample in a real Label Studio."""

import csv
import io

import httpx
from playwright.sync_api import expect

from tests.support.servers import eventually
from tests.support.studio import choice, comments, picked, reasons

TRUTH = dict(comments())


def label(project, task, **fields):
    return project.annotate(task["id"], choice("label", TRUTH[task["data"]["text"]]), **fields)


def open_tasks(project, **params):
    return [task for task in project.tasks(**params) if not task["annotations"]]


def settled(rulemill, project):
    eventually(lambda: project.on_tab("Label next") and not rulemill.status(project)["activity"])
    return rulemill.status(project)["version"]


def test_predictions_stay_fresh_sortable_and_few(rulemill, connected):
    project = connected(labelled=30, size=90)
    version = settled(rulemill, project)

    scores = [
        task["predictions_score"] for task in open_tasks(project, query='{"ordering": ["tasks:predictions_score"]}')
    ]
    scores = [score for score in scores if score is not None]
    assert len(scores) == 60 - len(project.on_tab("Label next"))
    assert scores == sorted(scores)
    assert 0 < scores[0] < scores[-1] <= 1

    task, again = project.next_task(), project.next_task()
    assert [each["model_version"] for each in task["predictions"]] == [version]
    assert again["predictions"][0]["id"] == task["predictions"][0]["id"]
    assert settled(rulemill, project) == version, "nothing changed, so the version stays"

    watched = open_tasks(project)[-1]
    [shown] = watched["predictions"]
    rulemill.run(
        "rules", "add", project.id, "--keywords", max(watched["data"]["text"].split(), key=len).strip(".,!?"), "Praise"
    )
    [fresh] = eventually(
        lambda: "Keywords" in str(reasons((found := open_tasks(project)[-1]["predictions"])[0])) and found
    )
    assert (fresh["id"], picked(fresh)) == (shown["id"], ["Praise"])
    assert project.next_task()["predictions"][0]["model_version"] != version
    label(project, watched, parent_prediction=shown["id"])  # It would fail, had the open prediction been deleted.

    project.call("DELETE", f"/api/projects/{project.id}/model-versions", {"model_version": version})
    eventually(lambda: project.settings()["model_version"] == "Rulemill")


def test_tabs_blind_sample_export_and_status_page(rulemill, connected, studio, editor, tmp_path):
    project = connected(labelled=100)
    refund = {
        "data": {"text": "Please refund me, I want my money back."},
        "annotations": [{"result": [choice("label", "Praise")]}],
    }
    [mistake] = project.add([refund])
    eventually(lambda: mistake in [task["id"] for task in project.on_tab("Check these")])

    blind = eventually(lambda: project.on_tab("Blind sample"))
    editor.open_task(project, blind[0]["id"])
    assert editor.ticked() == []
    assert project.next_task("Blind sample")["predictions"][0]["result"] == []
    for task in blind:
        label(project, task)
    accuracy = eventually(
        lambda: (found := rulemill.status(project)["questions"][0]["accuracy"]) and found["n"] == len(blind) and found
    )
    assert 0 <= accuracy["low"] <= accuracy["value"] <= accuracy["high"] <= 1

    colleague = type(project)(studio.colleague(f"second{project.id}@example.com"), project.id)
    first = project.next_task("Label next")
    label(colleague, first)
    eventually(lambda: first["id"] not in [task["id"] for task in project.on_tab("Label next")])
    lanes = eventually(lambda: len(own := [tab for tab in project.tabs() if tab.startswith("Label next")]) == 3 and own)
    members = eventually(
        lambda: all(len(project.on_tab(tab)) == 16 for tab in lanes) and [project.on_tab(tab) for tab in lanes]
    )
    assert len({task["id"] for lane in members for task in lane}) == 48
    editor.page.goto(f"{studio.url}/projects/{project.id}/data?tab={project.tabs()['Label next']['id']}")
    expect(editor.page.get_by_text("Tasks: 16 /")).to_be_visible()
    editor.screenshot("tabs")
    editor.label_as_displayed()
    assert any(task["data"]["text"] in editor.view.inner_text() for task in members[0])

    labelled = 101 + len(blind) + 1
    bulk = [task["id"] for task in open_tasks(project) if task["predictions_score"]][:5]
    project.act("predictions_to_annotations", bulk, model_version=["Rulemill"])
    label(project, open_tasks(project)[0], was_cancelled=True)
    label(project, open_tasks(project)[0])
    eventually(lambda: rulemill.status(project)["labelled"] == labelled + 1)

    rulemill.run("rules", "add", project.id, "money back", "Refund")
    eventually(lambda: [rule for rule in rulemill.status(project)["questions"][0]["rules"] if rule["covers"]])
    rows = {int(row["task"]): row for row in csv.DictReader(io.StringIO(rulemill.run("export", project.id).stdout))}
    assert len(rows) == 400
    assert {row["origin"] for row in rows.values()} == {"person", "rule", "model"}
    assert sum(row["origin"] == "person" for row in rows.values()) == labelled + 1
    assert all(rows[task_id]["origin"] != "person" for task_id in bulk)

    careful = rulemill.run("export", project.id, "--precision", "0.95")
    assert "cannot support" in careful.stderr
    assert {row["origin"] for row in csv.DictReader(io.StringIO(careful.stdout))} == {"person", ""}

    editor.page.goto(rulemill.url)
    expect(editor.page.locator("section", has_text="money back")).to_contain_text("95% interval")
    editor.screenshot("status")
    assert "rulemill_model_labels{" in httpx.get(f"{rulemill.url}/metrics").text
    assert "money back" in rulemill.run("status", project.id).stdout


def test_a_second_annotator_sees_what_the_first_saw_and_not_their_answer(rulemill, connected, studio):
    project = connected(labelled=0, size=20)
    project.update(maximum_annotations=2)
    settled(rulemill, project)
    task = project.next_task()
    [shown] = task["predictions"]
    other = next(name for name in ("Praise", "Refund") if [name] != picked(shown))

    project.annotate(task["id"], choice("label", other), parent_prediction=shown["id"])
    version = eventually(lambda: (now := settled(rulemill, project)) != shown["model_version"] and now)
    project.act("retrieve_tasks_predictions", [task["id"]])

    stored = project.call("GET", f"/api/tasks/{task['id']}/")["predictions"]
    assert version in [each["model_version"] for each in stored]
    assert all(picked(each) == picked(shown) for each in stored)
