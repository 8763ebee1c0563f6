"""From the store to a served model, and on to an export."""

import pytest

from rulemill.config import Config
from rulemill.core.errors import InputError
from rulemill.core.text.encoder import ENGLISH, load_encoder
from rulemill.files.rule_file import read_rules, rules_as_toml
from rulemill.jobs import pools
from rulemill.jobs.export import Export
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.rule_edits import RuleEditor
from rulemill.jobs.workshop import Workshop
from rulemill.resources import label_config
from tests.support.installation import Installation
from tests.support.stores import add_project, task, train
from tests.support.studio import comments


@pytest.fixture
def shop(tmp_path):
    return Workshop(Config(home=tmp_path))


def editor(shop, project_id=1):
    return RuleEditor(shop.store, shop.scheduler, project_id)


def test_the_version_changes_only_with_the_model(shop):
    project = add_project(shop.store)
    assert train(shop)
    assert not train(shop)
    assert not train(Workshop(shop.config)), "nor does a worker's restart change it"
    shop.store.mirror.save(1, [task(project, 70, "Praise")], {(70, "text"): comments()[69][0]})
    assert train(shop)


def test_a_large_project_is_sampled_and_the_blind_sample_stays_out(shop, monkeypatch):
    monkeypatch.setattr(pools, "UNLABELLED_LIMIT", 50)
    project = add_project(shop.store, labelled=40, size=300, blind_share=0.2)

    pool = shop.pools.current(project, Ledger(shop.store, project))["label"]

    assert (len(pool.answers), len(pool.texts)) == (40, 90)
    assert {each.id for each in shop.store.mirror.blind_sample(project)} & set(pool.task_ids) <= set(pool.answers)


def test_the_sample_is_topped_up_as_its_texts_get_labels(shop, monkeypatch):
    monkeypatch.setattr(pools, "UNLABELLED_LIMIT", 50)
    project = add_project(shop.store, labelled=0, size=300)
    ledger = Ledger(shop.store, project)
    done = shop.pools.current(project, ledger)["label"].task_ids[:20]

    texts = {(each, "text"): comments()[each - 1][0] for each in done}
    shop.store.mirror.save(1, [task(project, each, "Praise") for each in done], texts)

    assert len(shop.pools.current(shop.store.projects.get(1), ledger)["label"].texts) == 70


def test_annotations_from_before_a_multiple_choice_question_do_not_answer_it(shop):
    config = label_config("topics").replace('choice="single"', "").replace("<Choices ", '<Choices choice="multiple" ')
    project = add_project(shop.store, labelled=0, size=20, label_config=config)

    def answer(number, labels, at):
        row = task(project, number, "any", annotated_at=at)
        row.answers = {"label": labels}
        shop.store.mirror.save(1, [row], {(number, "text"): comments()[number - 1][0]})
        return shop.pools.current(shop.store.projects.get(1), Ledger(shop.store, project))["label"].answers

    assert [answer(number, [], at=number) for number in (1, 2, 3)] == [{}] * 3
    assert answer(1, ["Refund"], at=4) == {1: ("Refund",)}
    assert answer(5, [], at=5) == {1: ("Refund",), 5: ()}
    train(shop)
    rows = Export(shop.store, shop.store.projects.get(1), None).rows()
    assert [row["task"] for row in rows if row["origin"] == "person"] == [1, 5]


def test_a_rollback_serves_the_earlier_model_until_it_is_resumed(shop, tmp_path):
    add_project(shop.store)
    train(shop)
    editor(shop).add(None, "pattern", ["my"], "Praise")
    train(shop)

    def served():
        return shop.predictor.served(shop.store.projects.get(1)).version

    Installation(tmp_path).run("rollback", 1)
    editor(shop).add(None, "pattern", ["order"], "Praise")
    train(shop)
    assert served().startswith("rulemill-1-")
    Installation(tmp_path).run("rollback", 1, "--resume")
    assert served().startswith("rulemill-3-")


def test_rules_move_between_projects_with_author_and_date(shop, tmp_path):
    for project_id in (1, 2):
        add_project(shop.store, project_id, size=0)
    file = tmp_path / "rules.toml"
    written = """[[rule]]
        keywords = ["größe", 'a"b']
        label = "refund"
        author = "an admin"
        date = 2020-02-03
        enabled = false"""
    file.write_text(written, encoding="utf-8-sig")
    assert [editor(shop).take(read_rules(file)) for _ in range(2)] == [1, 0]

    file.write_text(rules_as_toml(editor(shop).filed()), encoding="utf-8")
    editor(shop, 2).take(read_rules(file))

    [rule] = editor(shop, 2).statuses()["label"]
    assert (rule.terms, rule.label, rule.author, rule.date, rule.state) == (
        'größe, a"b',
        "Refund",
        "an admin",
        "2020-02-03",
        "disabled",
    )


def test_an_import_with_an_unknown_label_adds_nothing(shop, tmp_path):
    add_project(shop.store, size=0)
    (tmp_path / "rules.toml").write_text(
        '[[rule]]\npattern = "a"\nlabel = "Refund"\n[[rule]]\npattern = "b"\nlabel = "Other"\n'
    )
    with pytest.raises(InputError, match="Rule 2: 'Other' is not in the label config"):
        editor(shop).take(read_rules(tmp_path / "rules.toml"))
    assert editor(shop).filed() == []


def test_a_removed_label_is_never_predicted_and_a_merged_one_keeps_its_rules(shop):
    project = add_project(shop.store)
    editor(shop).add(None, "keywords", ["refund"], "Refund")
    shop.store.projects.update(project, label_config=project.label_config.replace('<Choice value="Refund"', "<Header"))

    def machine_labels():
        train(shop)
        return {
            (row["label"], row["origin"])
            for row in Export(shop.store, shop.store.projects.get(1), None).rows()
            if row["origin"] != "person"
        }

    assert not any(label == "Refund" or origin == "rule" for label, origin in machine_labels())
    editor(shop).relabel(None, "Refund", "Account")
    assert ("Account", "rule") in machine_labels()


def test_an_export_with_a_precision_labels_only_what_the_blind_sample_supports(shop):
    project = add_project(shop.store, labelled=0, size=399, blind_share=0.4, encoder=ENGLISH, encoder_ready=True)
    texts = shop.store.texts.waiting(1, 399, 0, 1)
    shop.store.texts.save_embeddings(1, texts, ENGLISH, load_encoder(ENGLISH).encode([each.text for each in texts]))
    rows = dict(enumerate(comments(), 1))
    blind = {each.id for each in shop.store.mirror.blind_sample(project)}
    labelled = [
        task(project, number, label, blind_guess={"label": []} if number in blind else {})
        for number, (_, label) in rows.items()
        if number in blind or number % 2
    ]
    shop.store.mirror.save(1, labelled, {(each.id, "text"): rows[each.id][0] for each in labelled})
    train(shop)

    exported = list(Export(shop.store, shop.store.projects.get(1), 0.85).rows())

    by_model = [row["label"] == rows[row["task"]][1] for row in exported if row["origin"] == "model"]
    assert len(by_model) > 20
    assert None in {row["origin"] for row in exported}
    assert sum(by_model) / len(by_model) >= 0.85
    demanding = Export(shop.store, shop.store.projects.get(1), 0.99)
    assert {row["origin"] for row in demanding.rows()} == {"person", None}
