"""Each kind of schema, with its pre-annotation seen in the browser."""

import pytest
from playwright.sync_api import expect

from rulemill.resources import label_config
from tests.support.servers import eventually
from tests.support.studio import choice, comments, picked, reasons

HAPPY = [
    "Thank you, wonderful service",
    "Wonderful shop, thank you",
    "Lovely and wonderful, thanks",
    "Thanks, so wonderful",
]
ANGRY = [
    "The parcel is late again",
    "My parcel is lost and late",
    "Late parcel, never again",
    "Where is my late parcel",
]
NEW = "This parcel is very late"

MANY_QUESTIONS = """<View>
  <Text name="title" value="$ticket.title"/>
  <Text name="text" value="$ticket.body"/>
  <Labels name="spans" toName="text"><Label value="Thing"/></Labels>
  <Choices name="mood" toName="text"><Choice value="Happy" alias="pos"/><Choice value="Angry" alias="neg"/></Choices>
  <View visibleWhen="choice-selected" whenTagName="mood" whenChoiceValue="Angry">
    <Choices name="cause" toName="text"><Choice value="Shipping"/><Choice value="Price"/></Choices>
  </View>
  <Choices name="delight" toName="text" visibleWhen="choice-selected" whenTagName="mood" whenChoiceValue="Happy">
    <Choice value="Service"/><Choice value="Goods"/>
  </Choices>
  <Choices name="tags" toName="text" choice="multiple">
    <Choice value="Urgent"/><Choice value="Parcel"/><Choice value="Thanks"/>
  </Choices>
  <Taxonomy name="topic" toName="text" showFullPath="true">
    <Choice value="Order"><Choice value="Delay"/></Choice><Choice value="Other"/>
  </Taxonomy>
  <Rating name="stars" toName="text"/>
  <TextArea name="remark" toName="text"/>
</View>"""


def answers(is_happy):
    taxonomy = {"taxonomy": [["Other"] if is_happy else ["Order", "Delay"]]}
    return [
        choice("mood", "pos" if is_happy else "neg"),
        choice("delight", "Service") if is_happy else choice("cause", "Shipping"),
        choice("tags", *(["Thanks"] if is_happy else ["Urgent", "Parcel"])),
        {"from_name": "topic", "to_name": "text", "type": "taxonomy", "value": taxonomy},
        {"from_name": "stars", "to_name": "text", "type": "rating", "value": {"rating": 5 if is_happy else 2}},
        {
            "from_name": "spans",
            "to_name": "text",
            "type": "labels",
            "value": {"start": 0, "end": 3, "labels": ["Thing"]},
        },
    ]


def test_many_questions_on_nested_fields(rulemill, connected, editor):
    def ticket(body):
        return {"ticket": {"title": "A ticket", "body": body}}

    tasks = [{"data": ticket(text), "annotations": [{"result": answers(text in HAPPY)}]} for text in HAPPY + ANGRY]
    project = connected(MANY_QUESTIONS, [*tasks, {"data": ticket(NEW)}])
    task = eventually(lambda: (last := project.tasks()[-1])["predictions"] and last)

    assert {each["from_name"] for each in task["predictions"][0]["result"]} == {
        "mood",
        "cause",
        "tags",
        "topic",
        "stars",
    }
    editor.open_task(project, task["id"])
    assert editor.ticked() == ["Angry", "Shipping", "Urgent", "Parcel"]
    expect(editor.view).to_contain_text("Order / Delay")
    expect(editor.view.locator(".ant-rate-star-full")).to_have_count(2)
    editor.screenshot("many-questions")
    assert picked(editor.submit(), "mood") == ["neg"]
    assert (
        "Name one of the project's questions"
        in rulemill.run("rules", "add", project.id, "late", "Angry", status=2).stderr
    )


@pytest.mark.parametrize(
    ("tag", "wrap"),
    [
        (
            '<HyperText name="text" value="$text" inline="true"/>',
            lambda text: f"<p><b>{text}</b></p><style>wonderful thanks</style>",
        ),
        ('<Paragraphs name="text" value="$text" textKey="said"/>', lambda text: [{"author": "Customer", "said": text}]),
    ],
    ids=["HyperText", "Paragraphs"],
)
def test_other_text_tags(connected, editor, tag, wrap):
    config = f'<View>{tag}<Choices name="label" toName="text"><Choice value="A"/><Choice value="B"/></Choices></View>'
    tasks = [
        {"data": {"text": wrap(text)}, "annotations": [{"result": [choice("label", "AB"[text in ANGRY])]}]}
        for text in HAPPY + ANGRY
    ]
    project = connected(config, [*tasks, {"data": {"text": wrap(NEW)}}])

    editor.open_task(project, project.tasks()[-1]["id"])

    assert editor.ticked() == ["B"]


def test_texts_come_from_label_studios_files_and_no_other_url(rulemill, connected, studio):
    config = label_config("sentiment").replace('value="$text"', 'value="$text" valueType="url"')
    project = connected(
        config,
        [{"data": {"text": "/api/current-user/token"}}, {"data": {"text": f"{rulemill.url}/status"}}],
        wait=False,
    )
    upload = studio.http.post(
        f"/api/projects/{project.id}/import", params={"commit_to_project": "false"}, files={"a.txt": ("a.txt", NEW)}
    )
    file = project.call("GET", f"/api/import/file-upload/{upload.json()['file_upload_ids'][0]}")["file"]
    project.add([{"data": {"text": "/data/" + file.partition("/data/")[2] if "/data/" in file else f"/data/{file}"}}])

    rulemill.trained(project)

    assert "2 of the tasks are passed over" in rulemill.status(project)["notes"][0]
    assert NEW in rulemill.run("export", project.id).stdout
    assert studio.login.token not in rulemill.run("export", project.id).stdout


def test_naming_themes_makes_labels_and_pre_annotations(rulemill, connected, editor):
    tasks = [{"data": {"text": text}} for text, _ in comments()[:190]] + [
        {"data": {"text": ""}},
        {"data": {"text": 42}},
    ]
    project = connected(label_config("themes"), tasks)
    review, before = project.review(), project.config()
    assert rulemill.predict(project, {"text": NEW})["result"] == []

    first, second, third, *_ = eventually(lambda: len(cards := review.open_cards("keywords")) > 2 and cards)
    review.answer(first, name="R&D <new>")
    review.answer(second, name="r&d <NEW>")
    review.answer(third, name="Third")

    eventually(lambda: len(rulemill.status(project)["questions"][0]["rules"]) == 3)
    added = ['\n    <Choice value="R&amp;D &lt;new&gt;"/>', '\n    <Choice value="Third"/>']
    assert project.config().replace(added[0], "", 1).replace(added[1], "", 1) == before
    for card in (first, second):
        text = {"text": card["data"]["card"]["excerpts"][0]["text"]}
        eventually(lambda text=text: picked(rulemill.predict(project, text)) == ["R&D <new>"])
    eventually(
        lambda: (now := rulemill.status(project)["questions"][0])["rules"][2]["covers"] and now["coverage"].get("none")
    )
    assert "cards" in rulemill.status(project)["questions"][0]["advice"], "other themes still wait for a name"
    [task_id] = project.add([{"data": text}])
    editor.open_task(project, task_id)
    assert editor.ticked() == ["R&D <new>"]
    assert "2 of the tasks are passed over" in rulemill.status(project)["notes"][0]


def test_rules_outlive_renames_and_move_between_projects(rulemill, connected, tmp_path):
    project, other = connected(labelled=40, size=50), connected(size=5)
    review, text = project.review(), {"text": "a purple giraffe"}
    rulemill.run("rules", "add", project.id, "purple giraffe", "refund")
    eventually(lambda: "Pattern" in str(reasons(rulemill.predict(project, text))))
    assert "Refund" in rulemill.run("rules", "try", project.id, "refund").stdout

    rulemill.run("rules", "export", project.id, tmp_path / "rules.toml")
    rulemill.run("rules", "import", other.id, tmp_path / "rules.toml")
    [rule] = rulemill.json("rules", "list", other.id)
    eventually(lambda: "Pattern" in str(reasons(rulemill.predict(other, text))))
    rulemill.run("rules", "disable", other.id, rule["id"])
    eventually(lambda: "Pattern" not in str(reasons(rulemill.predict(other, text))))

    project.update(label_config=project.config().replace('"Refund"', '"Money back"'))
    assert picked(rulemill.predict(project, text)) != ["Refund"]
    [question] = eventually(lambda: review.open_cards("label"))
    review.answer(question, label="Money back")
    eventually(lambda: reasons(rulemill.predict(project, text)) == {"Pattern: purple giraffe"})
    assert picked(rulemill.predict(project, text)) == ["Money back"]
    assert ",Refund,1.0,person" not in rulemill.run("export", project.id).stdout
