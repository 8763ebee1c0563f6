"""Both plugins in the real Community editor, on the real review view."""

import json

import pytest
from playwright.sync_api import expect

from rulemill.studio.cards import Excerpt, Face
from tests.plugins.host import PLUGINS, run_plugins
from tests.support.studio import picked

NAMES = [plugin["path"] for plugin in json.loads((PLUGINS / "manifest.json").read_text())]
TEXTS = ["😡 I want my money back", "We want the red one"]


def card(uid):
    excerpts = tuple(Excerpt(task=1, text=text) for text in TEXTS)
    options = {"Refund": "Refund"}
    face = Face(
        uid=uid, question="label", kind="pattern", terms=("want",), label="Refund", options=options, excerpts=excerpts
    )
    return {"data": face.data(), "predictions": [face.prediction(0.5)]}


@pytest.fixture
def review(studio):
    project = studio.project((PLUGINS.parent / "label_config" / "review.xml").read_text(), map(card, "123"))
    yield project
    project.delete()


def answer(editor, key, press=None):
    with editor.page.expect_response(
        lambda it: "/annotations" in it.url and it.request.method != "GET" and "drafts" not in it.url
    ) as saved:
        (press or editor.page.keyboard.press)(key)
    return saved.value.json()


def wait_for_next_card(editor, answered):
    editor.page.wait_for_function(
        "id => Htx.task && Htx.task.id != id && !Htx.isLoading && !Htx.isSubmitting", arg=answered["task"]
    )
    run_plugins(editor.page, *NAMES)


def test_reviewing_a_stream_of_cards(editor, review):
    page = editor.page
    editor.open_stream(review)
    run_plugins(page, *NAMES)

    # The pattern holds both "a" and "r", which must not answer the card.
    page.locator(".rm-edit input").fill("")
    page.keyboard.type("want ... red")
    page.locator(".rm-edit input").fill("want ... money back")
    expect(page.locator(".rm-preview mark")).to_have_text(["want", "money back"])
    expect(page.locator(".rm-preview .rm-tag")).to_have_text(["match", "no match"])
    editor.screenshot("pattern-preview")
    page.locator(".rm-edit input").blur()
    first = answer(editor, "a", page.keyboard.down)
    assert [picked(first, name) for name in ("verdict", "label", "edit")] == [
        ["accept"],
        ["Refund"],
        ["want ... money back"],
    ]

    wait_for_next_card(editor, first)
    expect(page.locator(".rm-preview")).to_have_count(0)
    page.keyboard.down("a")  # Still held, so this is a repeat.
    page.keyboard.up("a")
    assert picked(answer(editor, "r"), "verdict") == ["reject"]
    assert sorted(len(task["annotations"]) for task in review.tasks()) == [0, 1, 1]


def open_example(editor, studio, name):
    folder = PLUGINS / "src" / name
    project = studio.project((folder / "view.xml").read_text(), [json.loads((folder / "data.json").read_text())])
    editor.open_task(project, project.tasks()[0]["id"])
    run_plugins(editor.page, name)


def test_on_its_own_example_one_key_answers_and_the_other_changes_the_answer(editor, studio):
    open_example(editor, studio, "one-key-review")
    saved = answer(editor, "a")
    editor.page.wait_for_function("Htx.annotationStore.selected?.exists && !Htx.isLoading && !Htx.isSubmitting")
    run_plugins(editor.page, "one-key-review")
    changed = answer(editor, "r")
    assert (picked(saved, "verdict"), picked(changed, "verdict")) == (["accept"], ["reject"])
    assert changed["id"] == saved["id"]


def test_the_preview_on_its_own_example(editor, studio):
    open_example(editor, studio, "pattern-preview")
    editor.page.locator(".rm-edit input").fill("want")
    expect(editor.page.locator(".rm-preview .rm-tag")).to_have_text(["match", "no match, because of “don't”"])
