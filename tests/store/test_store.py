"""Each test runs on SQLite and on PostgreSQL."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, text

from rulemill.config import Config
from rulemill.core.errors import InputError
from rulemill.jobs.ledger import Ledger
from rulemill.jobs.serving import Predictor
from rulemill.store.backup import back_up, restore
from rulemill.store.store import Store
from rulemill.store.tables import Base, Model
from tests.support.stores import add_project, task

RELEASED = sorted(Path(__file__).parent.glob("released/*.sqlite.gz"))


@pytest.fixture(params=["sqlite", "postgresql"])
def config(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    return Config(home=tmp_path / "home", database_url=url)


@pytest.fixture
def store(config):
    return Store(config)


def contents(store):
    with store.engine.connect() as connection:
        tables = [table for table in Base.metadata.sorted_tables if table.name != "runs"]
        return {table.name: sorted(map(repr, connection.execute(select(table)))) for table in tables}


def test_migrations_make_the_tables_that_the_code_expects(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_store_from_a_later_release_is_refused(store, config):
    with store.engine.begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(InputError, match="later release"):
        Store(config)


def test_counters_move_only_with_real_changes(store):
    project = add_project(store, labelled=0, size=0)

    def after_saving(label, words):
        store.mirror.save(1, [task(project, 5, label)], {(5, "text"): words})
        now = store.projects.get(1)
        return now.revision, now.intake, now.epoch

    assert after_saving(None, "one") == after_saving(None, "one") == (0, 1, 0)
    assert after_saving("A", "one") == (1, 1, 0)
    assert after_saving("A", "two") == (1, 1, 1)
    assert after_saving(None, "two") == (2, 1, 1)
    assert store.mirror.answers_since(1, 1) == {5: {}}


def test_an_embedding_belongs_to_the_text_and_the_encoder(store):
    project = add_project(store, labelled=1, size=3)
    waiting = store.texts.waiting(1, 10, 0, 1)
    assert waiting[0].task_id == 1, "labelled texts come first"
    store.mirror.save(1, [task(project, 2)], {(2, "text"): "edited meanwhile"})

    store.texts.save_embeddings(1, waiting, "b", np.ones((3, 4)))

    assert [each.task_id for each in store.texts.waiting(1, 10, 0, 1)] == [2]
    assert store.texts.by_task(1, "text", [1])[1].embedding("b").tolist() == [1, 1, 1, 1]
    store.texts.drop_other_embeddings(1, "a")
    assert store.texts.count(1, "") == 3


def test_deleting_takes_texts_along_and_leaves_other_projects_and_written_rules(store):
    project = add_project(store)
    add_project(store, 2)
    store.shown.fill_up(1, 10)
    store.cards.write(project.uid, {"id": {"question": "label", "kind": "pattern"}})

    store.mirror.keep_only(1, 0, 50, [7])
    assert set(store.texts.by_task(1, "text", range(52))) == {7, 51}
    assert store.shown.due(1, "any", 100, 0, 1) == []

    store.projects.forget(1)
    assert (store.texts.count(1), store.texts.count(2)) == (0, 80)
    assert store.cards.written(project.uid)


def test_few_models_are_kept_and_none_from_before_a_deletion(store):
    project = add_project(store, size=0)

    def add(number, epoch=0):
        made = {"version": str(number), "inputs": "", "labelled": 0, "state": b""}
        store.models.add(Model(project_id=1, number=number, epoch=epoch, created_at=600.0 * number, **made))
        return [model.number for model in store.models.all(1)]

    add(1)
    store.projects.update(project, pinned=1)
    assert [add(number) for number in range(2, 60)][-1] == [59, 58, 57, 53, 47, 41, 35, 29, 1]
    assert store.models.served(project).number == 1
    assert add(60, epoch=1) == [60, 1]
    assert add(61, epoch=1) == [61, 60, 1]
    store.models.confirm(store.models.all(1)[0], "the same model after a deletion", epoch=2)
    assert [model.number for model in store.models.all(1)] == [61, 1]


def test_a_deleted_text_is_in_none_of_sqlites_files(tmp_path):
    store = Store(Config(home=tmp_path))
    project = add_project(store)
    store.mirror.save(1, [task(project, 500)], {(500, "text"): "a secret of a customer"})

    store.mirror.keep_only(1, 499, 500, [])
    store.checkpoint()
    store.runs.acquire(1, "learn", "the next step")

    assert not any(b"a secret of" in file.read_bytes() for file in tmp_path.glob("rulemill.sqlite*"))


def test_one_holder_gets_a_lease(store):
    with ThreadPoolExecutor(8) as threads:
        won = list(threads.map(lambda holder: store.runs.acquire(1, "learn", str(holder)), range(8)))
    assert sum(won) == 1
    assert store.runs.acquire(2, "learn", "other project")
    store.runs.release(str(won.index(True)))
    assert store.runs.acquire(1, "learn", "next")


def test_a_backup_restores_everything_on_either_database(store, tmp_path):
    add_project(store)
    store.texts.save_embeddings(1, store.texts.waiting(1, 3, 0, 1), "encoder", np.ones((3, 4)))
    secret, other = store.secret, Store(Config(home=tmp_path / "other"))

    (tmp_path / "why?").mkdir()
    back_up(store.engine, backup := tmp_path / "why?" / "backup")
    restore(backup, other.engine)

    assert contents(other) == contents(store)
    assert other.secret == secret
    with pytest.raises(InputError, match="not empty"):
        restore(backup, store.engine)


def test_restoring_another_file_is_refused(store, tmp_path):
    (tmp_path / "notes").write_text("Not a database, " * 20)
    with pytest.raises(InputError, match="not a backup"):
        restore(tmp_path / "notes", store.engine)


@pytest.mark.parametrize("packed", RELEASED, ids=lambda path: path.name)
def test_what_a_release_stored_opens_whole(store, packed, tmp_path):
    """Never change these files. A release that alters the store or a model's state adds one."""
    (tmp_path / "old").write_bytes(gzip.decompress(packed.read_bytes()))
    restore(tmp_path / "old", store.engine)

    [project] = store.projects.all()
    predictor = Predictor(store)
    explained = predictor.explain_tasks(
        project, predictor.served(project), [each.id for each in store.mirror.after(project.id, 0, 100)]
    )

    assert store.mirror.counts(project.id)["labelled"] == 30
    assert {rule.kind for rule in Ledger(store, project).rules()} == {"pattern", "keywords"}
    assert {each["label"].source for each in explained} == {"pattern", "keywords", "model"}
