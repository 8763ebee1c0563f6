"""Backups. Whichever database the store is in, a backup is one SQLite file, so it also moves a store between them."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Engine, create_engine, delete, func, insert, inspect, select
from sqlalchemy.exc import DatabaseError

from rulemill.core.errors import InputError
from rulemill.store.database import open_engine, sqlite_url
from rulemill.store.tables import Base, Project, Run, WrittenRuling

_ROWS_AT_ONCE = 1000


def back_up(store: Engine, path: Path) -> None:
    """A consistent copy, safe to take while workers run."""
    if path.exists():
        raise InputError(f"{path} exists. Choose another name.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        copy = open_engine(draft)
        _copy(store, copy)
        copy.dispose()
        draft.rename(path)


def restore(path: Path, store: Engine) -> None:
    with store.connect() as connection:
        if any(connection.scalar(select(func.count()).select_from(table)) for table in (Project, WrittenRuling)):
            raise InputError("The store is not empty. Point RULEMILL_HOME or RULEMILL_DATABASE_URL at a new one.")
    with tempfile.TemporaryDirectory() as folder:
        # A backup from an earlier release is migrated, which must not change the file itself.
        copy = shutil.copyfile(path, Path(folder, "backup"))
        try:
            if not inspect(create_engine(sqlite_url(copy))).has_table(WrittenRuling.__tablename__):
                raise InputError(f"{path} is not a backup of Rulemill.")
            source = open_engine(copy)
        except DatabaseError:
            raise InputError(f"{path} is damaged, or not a backup of Rulemill.") from None
        _copy(source, store)
        source.dispose()


def _copy(source: Engine, target: Engine) -> None:
    with source.connect() as reader, target.begin() as writer:
        reader.exec_driver_sql(
            "BEGIN" if source.dialect.name == "sqlite" else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        )
        for table in Base.metadata.sorted_tables:
            writer.execute(delete(table))
            if table is not Run.__table__:
                rows = reader.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE))
                for part in rows.mappings().partitions():
                    writer.execute(insert(table), [dict(row) for row in part])
