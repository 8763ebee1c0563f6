import pytest

from rulemill.jobs.installation import Installation
from rulemill.jobs.scheduler import Step
from rulemill.studio.review import Review
from tests.support.servers import eventually
from tests.support.studio import typed


@pytest.mark.parametrize("is_removed", [False, True], ids=["connected", "model removed"])
def test_deleting_a_task_or_a_project_deletes_our_copies(rulemill, connected, is_removed):
    project, site = connected(labelled=40, size=70), Installation(rulemill.config())
    review, store = project.review(), site.store
    card = eventually(lambda: review.open_cards("pattern"))[0]
    review.answer(card)
    quoted = card["data"]["card"]["excerpts"][0]
    if is_removed:
        eventually(lambda: store.cards.answers(project.id))
        project.call("DELETE", f"/api/ml/{project.backends()[0]['id']}")
        site.scheduler.request(Step.WIRE, project.id)  # As the timer does every five minutes.
        eventually(lambda: store.projects.get(project.id).backend_title is None)
        project.add([{"data": {"text": "This one came after Rulemill had gone."}}])

    project.call("DELETE", f"/api/tasks/{quoted['task']}/")

    def quotes():
        return [each["task"] for task in review.tasks() for each in task["data"]["card"]["excerpts"]]

    eventually(lambda: quoted["task"] not in quotes())
    assert store.texts.by_task(project.id, "text", [quoted["task"]]) == {}
    eventually(lambda: {model.epoch for model in store.models.all(project.id)} == {1})
    assert store.texts.count(project.id) == 69
    assert quoted["task"] not in [
        each["task"] for row in store.cards.all(project.id) for each in row.data["card"]["excerpts"]
    ]

    project.delete()

    eventually(lambda: rulemill.status(project) is None)
    assert (store.texts.count(project.id), store.cards.all(project.id), store.models.all(project.id)) == (0, [], [])
    assert quotes() == []
    assert sum(len(task["annotations"]) for task in review.tasks()) == 1, "people's answers stay"


def test_a_card_that_a_colleague_began_to_answer_counts_as_touched(rulemill, connected, studio):
    review = connected(labelled=10, size=20).review()
    [card] = eventually(lambda: review.open_cards("own"))

    colleague = studio.colleague(f"drafts{review.id}@example.com")
    colleague.call("POST", f"/api/tasks/{card['id']}/drafts", {"result": [typed("edit", "half a")]})

    cards = Review(Installation(rulemill.config()).studio, review.id).cards()
    assert [each.task_id for each in cards if each.has_draft] == [card["id"]]
