from rulemill.jobs.installation import Installation
from tests.support.servers import eventually


def test_deleting_a_task_or_a_project_deletes_our_copies(rulemill, connected):
    project = connected(labelled=40, size=70)
    review, store = project.review(), Installation(rulemill.config()).store
    card = eventually(lambda: review.open_cards("pattern"))[0]
    review.answer(card)
    quoted = card["data"]["card"]["excerpts"][0]

    project.call("DELETE", f"/api/tasks/{quoted['task']}/")

    def quotes():
        return [each["task"] for task in review.tasks() for each in task["data"]["card"]["excerpts"]]

    eventually(lambda: quoted["task"] not in quotes())
    assert store.texts.by_task(project.id, "text", [quoted["task"]]) == {}
    eventually(lambda: {model.epoch for model in store.models.all(project.id)} == {1})

    project.delete()

    eventually(lambda: rulemill.status(project) is None)
    assert (store.texts.count(project.id), store.cards.all(project.id), store.models.all(project.id)) == (0, [], [])
    assert quotes() == []
    assert sum(len(task["annotations"]) for task in review.tasks()) == 1, "people's answers stay"
