"""The store's tables. Any change here needs a migration in migrations/versions."""

from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, ForeignKeyConstraint, Index, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column

Json = dict[str, Any]


class Base(MappedAsDataclass, DeclarativeBase, kw_only=True):
    metadata = MetaData(naming_convention={"pk": "pk_%(table_name)s", "fk": "fk_%(table_name)s"})
    type_annotation_map: ClassVar = {str: Text, int: BigInteger, float: Double, Json: JSON, list[Json]: JSON}


def _of_project() -> ForeignKey:
    return ForeignKey("projects.id", ondelete="CASCADE")


def _goes_with_task() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["project_id", "task_id"], ["tasks.project_id", "tasks.id"], ondelete="CASCADE")


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    uid: Mapped[str]
    """Id and creation time, which tells it from a later project with the same id."""
    title: Mapped[str] = mapped_column(default="")
    label_config: Mapped[str] = mapped_column(default="<View/>")
    settings: Mapped[Json] = mapped_column(default_factory=dict)
    backend_title: Mapped[str | None] = mapped_column(default=None)
    """None while Rulemill is not among the project's models."""
    review_id: Mapped[int | None] = mapped_column(default=None)
    wired_at: Mapped[float] = mapped_column(default=0.0)

    reading: Mapped[str] = mapped_column(default="")
    """Digest of what the config asks of tasks. When it changes, all are read again."""
    frontier: Mapped[int] = mapped_column(default=0)
    """Tasks up to this id have been read."""
    since: Mapped[str] = mapped_column(default="")
    """Changes up to this time, by Label Studio's clock, have been read."""
    studio_tasks: Mapped[int] = mapped_column(default=0)

    revision: Mapped[int] = mapped_column(default=0)
    """Grows when labels change."""
    intake: Mapped[int] = mapped_column(default=0)
    """Grows when texts or embeddings arrive."""
    epoch: Mapped[int] = mapped_column(default=0)
    """Grows when a text changes or goes."""

    language: Mapped[str] = mapped_column(default="")
    language_basis: Mapped[int] = mapped_column(default=0)
    """How many texts there were when the language was detected."""
    encoder: Mapped[str | None] = mapped_column(default=None)
    encoder_ready: Mapped[bool] = mapped_column(default=False)
    """Enough texts are embedded for the model to use them."""
    blind_share: Mapped[float] = mapped_column(default=0.0)
    """Tasks whose draw is below this are the blind sample."""
    pinned: Mapped[int | None] = mapped_column(default=None)
    """The model that an admin rolled back to."""


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (
        Index("tasks_by_revision", "project_id", "revision"),
        Index("tasks_by_draw", "project_id", "draw"),
        Index("tasks_by_time", "project_id", "annotated_at"),
    )

    project_id: Mapped[int] = mapped_column(_of_project(), primary_key=True)
    id: Mapped[int] = mapped_column(primary_key=True)
    draw: Mapped[float]
    """A fixed random number in [0, 1), so that any sample is the tasks below a threshold."""
    answers: Mapped[Json] = mapped_column(default_factory=dict)
    """People's labels for each question, as Label Studio stores them."""
    labelled: Mapped[bool] = mapped_column(default=False)
    finished: Mapped[bool] = mapped_column(default=False)
    skipped: Mapped[bool] = mapped_column(default=False)
    disputed: Mapped[bool] = mapped_column(default=False)
    confirmed: Mapped[bool] = mapped_column(default=False)
    annotations: Mapped[int] = mapped_column(default=0)
    annotator: Mapped[int | None] = mapped_column(default=None)
    annotated_at: Mapped[float] = mapped_column(default=0.0)
    blind_guess: Mapped[Json] = mapped_column(default_factory=dict)
    """For the blind sample: what the model said before it learned from this task."""
    revision: Mapped[int] = mapped_column(default=0)


class TaskText(Base):
    __tablename__ = "texts"
    __table_args__ = (
        _goes_with_task(),
        Index("texts_by_rank", "project_id", "source", "rank"),
        Index("texts_by_encoder", "project_id", "encoder", "rank"),
    )

    project_id: Mapped[int] = mapped_column(primary_key=True)
    task_id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(primary_key=True)
    rank: Mapped[float]
    """The task's draw, less one if it is labelled: the order in which texts are embedded and sampled."""
    text: Mapped[str]
    encoder: Mapped[str] = mapped_column(default="")
    vector: Mapped[bytes | None] = mapped_column(default=None)


class Shown(Base):
    """A task whose predictions in Label Studio are being kept current."""

    __tablename__ = "shown"
    __table_args__ = (_goes_with_task(),)

    project_id: Mapped[int] = mapped_column(primary_key=True)
    task_id: Mapped[int] = mapped_column(primary_key=True)
    predictions: Mapped[list[Json]] = mapped_column(default_factory=list, insert_default=list)
    tab: Mapped[str] = mapped_column(default="")
    checked_for: Mapped[str] = mapped_column(default="")
    """The model version against which the predictions were last found right."""
    due_at: Mapped[float] = mapped_column(default=0.0)


class CardRow(Base):
    """The mirror of a task in the review project. It outlives that project, so that no decision is lost."""

    __tablename__ = "cards"

    project_id: Mapped[int] = mapped_column(_of_project(), primary_key=True)
    uid: Mapped[str] = mapped_column(primary_key=True)
    review_id: Mapped[int]
    task_id: Mapped[int]
    data: Mapped[Json]
    annotations: Mapped[list[Json]]
    ruling: Mapped[Json]
    """Empty while the card has no answer."""
    label_added: Mapped[str] = mapped_column(default="")
    """A new label goes into the config once, so that an admin can remove it for good."""


class WrittenRuling(Base):
    """What an admin said with `rulemill rules`. It is not deleted with its project."""

    __tablename__ = "rulings"

    project_uid: Mapped[str] = mapped_column(primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    ruling: Mapped[Json]


class Model(Base):
    __tablename__ = "models"

    project_id: Mapped[int] = mapped_column(_of_project(), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    version: Mapped[str]
    inputs: Mapped[str]
    """Digest of what it was fitted on."""
    epoch: Mapped[int]
    labelled: Mapped[int]
    created_at: Mapped[float]
    state: Mapped[bytes] = mapped_column(deferred=True, repr=False)


class Report(Base):
    """A packed state that one step leaves for its next run or for the status."""

    __tablename__ = "reports"

    project_id: Mapped[int] = mapped_column(_of_project(), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[bytes]


class Run(Base):
    """The lease on one step of one project, and how that step fares."""

    __tablename__ = "runs"

    project_id: Mapped[int] = mapped_column(primary_key=True)
    step: Mapped[str] = mapped_column(primary_key=True)
    holder: Mapped[str] = mapped_column(default="")
    expires_at: Mapped[float] = mapped_column(default=0.0)
    activity: Mapped[str] = mapped_column(default="")
    error: Mapped[str] = mapped_column(default="")
    succeeded_at: Mapped[float | None] = mapped_column(default=None)
    seconds: Mapped[float] = mapped_column(default=0.0)


class Secret(Base):
    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str] = mapped_column(repr=False)
