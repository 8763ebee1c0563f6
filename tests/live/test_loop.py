"""The whole loop as people use it: real Label Studio, Chromium, Redis and workers."""

from playwright.sync_api import expect

from tests.support.editor import logged_in
from tests.support.servers import eventually
from tests.support.studio import comments, picked, reasons

LABEL_KEYS = {"Refund": "1", "Delivery": "2", "Product quality": "3", "Account": "4", "Praise": "5"}


def decided_by(project, reason):
    """An open task whose stored prediction gives that reason."""
    tasks = [task for task in project.tasks() if not task["annotations"] and task["predictions"]]
    return next(
        (task for task in tasks if any(each.startswith(reason) for each in reasons(task["predictions"][-1]))), None
    )


def test_labels_bring_cards_and_accepted_cards_fill_tasks(rulemill, new_project, editor):
    project = new_project(labelled=45, size=190)
    rulemill.run("connect", project.id)
    rulemill.trained(project)
    truth = dict(comments())

    editor.open_stream(project)
    for text, label in comments()[45:48]:
        expect(editor.view).to_contain_text(text)
        editor.wait_for_hotkeys()
        if editor.ticked() != [label]:
            editor.press(LABEL_KEYS[label])
        saved = editor.submit()
        assert [each["from_name"] for each in saved["result"]] == ["label"], "highlights must not be saved"
        assert picked(saved) == [truth[text]]
    eventually(lambda: rulemill.status(project)["labelled"] == 48)

    review = project.review()
    pattern_card = eventually(lambda: review.open_cards("pattern"))[0]
    pattern, pattern_label = (pattern_card["data"]["card"][key] for key in ("terms", "label"))
    editor.open_task(review, pattern_card["id"])
    expect(editor.view).to_contain_text(f"“{pattern[0]}”")
    expect(editor.view.locator("mark").first).to_be_visible()
    editor.screenshot("pattern-card")
    editor.press("a")
    pattern_answer = editor.submit()

    task = eventually(lambda: decided_by(project, f"Pattern: {pattern[0]}"))
    editor.open_task(project, task["id"])
    assert editor.ticked() == [pattern_label]
    expect(editor.view.locator(".htx-highlight").first).to_be_visible()
    editor.screenshot("pre-filled")

    def other_theme():
        return [
            card for card in review.open_cards("keywords") if card["data"]["card"]["label"] not in (None, pattern_label)
        ]

    keyword_card = eventually(other_theme)[0]
    words, keyword_label = (keyword_card["data"]["card"][key] for key in ("terms", "label"))
    editor.open_task(review, keyword_card["id"])
    editor.screenshot("keyword-card")
    editor.press("2", "a", "f", "Tab", "Tab")
    editor.page.keyboard.type("zebra, yak\n")
    editor.submit()
    rule = "Keywords: " + ", ".join([words[0], *words[2:], "zebra", "yak"])

    filled = eventually(lambda: decided_by(project, rule))
    editor.open_task(project, filled["id"])
    assert editor.ticked() == [keyword_label]

    review.call("DELETE", f"/api/annotations/{pattern_answer['id']}/")
    eventually(lambda: not decided_by(project, "Pattern"))
    assert not any(each.startswith("Pattern") for each in reasons(rulemill.predict(project, task["data"])))
    assert [each["kind"] for each in rulemill.json("rules", "list", project.id)] == ["keywords"]


def test_a_reviewer_edits_a_pattern_and_writes_one_in_the_dark(rulemill, connected, browser, studio):
    project = connected(labelled=60, size=120)
    review = project.review()
    first = eventually(lambda: review.open_cards("pattern") and review.open_cards())[0]

    with logged_in(browser, studio, theme="Dark") as editor:
        editor.open_stream(review)
        expect(editor.view).to_contain_text(first["data"]["card"]["terms"][0])
        editor.screenshot("card-dark")

        editor.open_task(review, review.open_cards("pattern")[0]["id"])
        editor.press("a", *([] if editor.ticked() == ["Praise"] else ["5"]), "f", "Tab")
        editor.page.keyboard.type("purple ... giraffe\n")
        editor.submit()
        text = {"text": "A purple and rather tall giraffe"}
        eventually(lambda: reasons(rulemill.predict(project, text)) == {"Pattern: purple ... giraffe"})
        assert picked(rulemill.predict(project, text)) == ["Praise"]

    review.answer(review.open_cards("own")[0], label="Account", edit="... ...")
    correction = eventually(lambda: [card for card in review.open_cards("own") if card["data"]["card"]["notice"]])[0]
    assert "was not applied" in correction["data"]["html"]
    review.answer(correction, label="Account", edit="green llama")
    eventually(lambda: reasons(rulemill.predict(project, {"text": "a green llama"})) == {"Pattern: green llama"})
    eventually(lambda: [card["data"]["title"] for card in review.open_cards("own")] == ["Write a rule of your own"])
