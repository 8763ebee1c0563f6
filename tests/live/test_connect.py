import httpx

from tests.support.servers import eventually
from tests.support.studio import RealProject, choice, picked

PLAIN = """<View><Text name="text" value="$text"/>
<Choices name="label" toName="text"><Choice value="Refund"/><Choice value="Praise"/></Choices></View>"""


def wiring(project):
    review = project.review()
    backends = [{key: each[key] for key in ("id", "title", "url", "auth_method")} for each in project.backends()]
    return (
        backends,
        project.webhooks(),
        review.id,
        review.webhooks(),
        project.config(),
        project.settings()["model_version"],
    )


def test_connecting_again_changes_nothing_even_with_a_personal_token(rulemill, new_project, studio):
    imported = {"model_version": "theirs", "score": 0.5, "result": [choice("label", "Praise")]}
    project = new_project(PLAIN, [{"data": {"text": "I want a refund"}, "predictions": [imported]}])
    token = studio.personal_token()

    offer = rulemill.run("connect", project.id, LABEL_STUDIO_API_KEY=token).stderr
    rulemill.trained(project)
    before = wiring(project)
    rulemill.run("connect", project.id)

    assert wiring(project) == before
    assert "--highlights" in offer
    assert project.config() == PLAIN
    assert project.settings()["model_version"] == "Rulemill"
    [hook] = project.webhooks()
    event = {"action": "TASKS_CREATED", "project": {"id": project.id}}
    assert httpx.post(hook["url"], json=event).status_code == 401
    assert httpx.post(hook["url"], json=event, headers=hook["headers"]).status_code == 200
    assert project.call("POST", f"/api/ml/{project.backends()[0]['id']}/train") is None

    rulemill.run("connect", project.id, "--highlights")
    assert project.config().startswith(PLAIN.removesuffix("</View>"))
    stored = eventually(lambda: len(found := project.tasks()[0]["predictions"]) == 2 and found)
    assert [each["result"] for each in stored if each["model_version"] == "theirs"] == [imported["result"]]


def test_a_backend_added_by_hand_works_and_its_settings_are_checked(rulemill, new_project, studio):
    project = new_project(labelled=30, size=40)
    form = {"project": project.id, "url": rulemill.url, "title": "My model"}

    refused = studio.http.post("/api/ml/", json=form | {"extra_params": '{"alpha": 7}'})
    assert refused.status_code == 400
    assert "alpha" in refused.text
    project.call("POST", "/api/ml/", form | {"extra_params": '{"encoder": "none"}'})

    rulemill.trained(project)
    assert rulemill.status(project)["encoder"].startswith("none")
    assert picked(project.next_task()["predictions"][0])
    eventually(lambda: project.review().open_cards())
    eventually(lambda: project.webhooks()[0]["headers"])
    eventually(lambda: project.on_tab("Label next"))


def test_a_new_project_from_a_file_takes_its_labels(rulemill, studio, tmp_path):
    file = tmp_path / "tickets.csv"
    file.write_text(
        "Tickets of May;;\n\nId;Text ;Label\n7;Die Lieferung fehlt;Versand & Co\n8;Tolle Ware;NA\n9;Wo bleibt es?;\n"
    )

    first, second = (rulemill.run("connect", "--new", file).stdout for _ in range(2))

    assert first == second
    project = RealProject(studio, int(first.split("(project ")[1].split(")")[0]))
    tasks = project.tasks()
    assert [task["data"] for task in tasks][2] == {"Id": "9", "text": "Wo bleibt es?"}
    assert [[picked(each) for each in task["annotations"]] for task in tasks] == [[["Versand & Co"]], [["NA"]], []]
    eventually(lambda: (rulemill.status(project) or {}).get("labelled") == 2)
    project.delete()


def test_what_cannot_be_connected_is_named(rulemill, new_project):
    spans = (
        '<View><Text name="text" value="$text"/><Labels name="ner" toName="text"><Label value="Name"/></Labels></View>'
    )
    project = new_project(spans, [])

    assert "<Labels>" in rulemill.run("connect", project.id, status=2).stderr
    assert "404" in rulemill.run("connect", 999_999, status=2).stderr
    assert project.backends() == []
