"""Projects, and the reports that steps leave about them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session

from rulemill.core.errors import InputError
from rulemill.core.state import State, pack, unpack
from rulemill.store.database import Repository, upsert
from rulemill.store.tables import Project, Report, Run


def bump(session: Session, project_id: int, *counters: str, by: int = 1) -> None:
    changes = {counter: getattr(Project, counter) + by for counter in counters}
    session.execute(update(Project).where(Project.id == project_id).values(changes))


class Projects(Repository):
    def find(self, project_id: int) -> Project | None:
        with self._transaction() as session:
            return session.get(Project, project_id)

    def get(self, project_id: int) -> Project:
        if project := self.find(project_id):
            return project
        raise InputError(f"Project {project_id} is not connected. Run: rulemill connect {project_id}")

    def owning(self, studio_id: int) -> Project | None:
        """The project with that id, or whose review project has it."""
        with self._transaction() as session:
            return session.scalar(select(Project).where(or_(Project.id == studio_id, Project.review_id == studio_id)))

    def all(self) -> list[Project]:
        with self._transaction() as session:
            return list(session.scalars(select(Project).order_by(Project.id)))

    def add(self, project: Project) -> None:
        with self._transaction() as session:
            session.add(project)

    def update(self, project: Project, **values: Any) -> None:
        """Sets these columns alone, because other steps write others at the same time."""
        changes = {name: value for name, value in values.items() if getattr(project, name) != value}
        if changes:
            with self._transaction() as session:
                session.execute(update(Project).where(Project.id == project.id).values(changes))
            for name, value in changes.items():
                setattr(project, name, value)

    def forget(self, project_id: int) -> None:
        with self._transaction() as session:
            session.execute(delete(Project).where(Project.id == project_id))
            session.execute(update(Run).where(Run.project_id == project_id).values(error="", succeeded_at=None))

    def report(self, project_id: int, name: str) -> State:
        with self._transaction() as session:
            report = session.get(Report, (project_id, name))
        return unpack(report.state) if report else {}

    def drop_reports(self, project_id: int, prefix: str, keep: Collection[str] = ()) -> None:
        others = Report.name.startswith(prefix) & Report.name.not_in(keep)
        with self._transaction() as session:
            session.execute(delete(Report).where(Report.project_id == project_id, others))

    def save_report(self, project_id: int, name: str, state: State) -> None:
        with self._transaction() as session:
            upsert(session, Report, [{"project_id": project_id, "name": name, "state": pack(state)}], ["state"])
