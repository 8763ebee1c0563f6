"""Opens SQLite or PostgreSQL, and brings its tables up to date."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from typing import Any

from alembic import command
from alembic.config import Config as AlembicConfig
from alembic.util import CommandError
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, InvalidatePoolError
from sqlalchemy.orm import Session, sessionmaker

from rulemill.core.errors import InputError
from rulemill.store.tables import Base

Sessions = sessionmaker[Session]

PING_SECONDS = 10.0

_MIGRATIONS = Path(__file__).parent / "migrations"
_MIGRATION_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(7306085)"}
_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=NORMAL",
    "foreign_keys=ON",
    # So that a deleted text stays neither in the database nor, after a checkpoint, in its log.
    "secure_delete=ON",
    "journal_size_limit=0",
)
# Without these, a server that is cut off holds every thread that asks it for a quarter of an hour.
_POSTGRES_PATIENCE = {"connect_timeout": 2, "tcp_user_timeout": 10_000, "keepalives_idle": 5, "keepalives_interval": 2}


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def open_engine(location: str | Path, ping_seconds: float = PING_SECONDS) -> Engine:
    """From a URL, or the path of an SQLite file."""
    try:
        parsed = sqlite_url(location) if isinstance(location, Path) else make_url(location)
    except ArgumentError:
        raise InputError("RULEMILL_DATABASE_URL is not a URL like postgresql://user:password@host/name.") from None
    # Statements carry users' texts, which must not reach logs by way of error messages.
    if parsed.drivername == "sqlite":
        engine = create_engine(parsed, hide_parameters=True, max_overflow=-1)
        event.listen(engine, "connect", _configure_sqlite)
    elif parsed.drivername.startswith("postgres"):
        try:
            engine = create_engine(
                parsed.set(drivername="postgresql+psycopg"), hide_parameters=True, connect_args=_POSTGRES_PATIENCE
            )
        except ImportError:
            raise InputError('PostgreSQL needs the "postgres" extra: pip install ".[postgres]"') from None
        event.listen(engine, "checkout", lambda connection, *_: _ping(connection, ping_seconds))
    else:
        raise InputError(f"RULEMILL_DATABASE_URL names {parsed.drivername}; the store is PostgreSQL or SQLite.")
    migrate(engine)
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _ping(connection: Any, seconds: float) -> None:
    """SQLAlchemy's own ping has no deadline, and waits for ever on a server that hangs."""
    link = connection.pgconn
    with suppress(connection.OperationalError), DefaultSelector() as selector:
        link.send_query(b"")
        selector.register(link.socket, EVENT_READ)
        if selector.select(seconds) and not any(each.error_message for each in list(iter(link.get_result, None))):
            return
    raise InvalidatePoolError("PostgreSQL does not answer.")


def migrate(engine: Engine) -> None:
    config = AlembicConfig()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        # Several processes may start at once.
        connection.exec_driver_sql(_MIGRATION_LOCKS[engine.dialect.name])
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise InputError(f"The store was written by a later release of Rulemill ({error}). Upgrade.") from None


def upsert(session: Session, table: type[Base], rows: Sequence[dict[str, Any]], update: Sequence[str] = ()) -> None:
    """Insert `rows`. Where one exists, set only its `update` columns."""
    if not rows:
        return
    insert: Any = (sqlite if session.get_bind().dialect.name == "sqlite" else postgresql).insert(table)
    if update:
        changes = {column: insert.excluded[column] for column in update}
        session.execute(insert.on_conflict_do_update(index_elements=table.__table__.primary_key, set_=changes), rows)
    else:
        session.execute(insert.on_conflict_do_nothing(), rows)


class Repository:
    """The queries on some tables. Each method is one transaction."""

    def __init__(self, sessions: Sessions) -> None:
        self._transaction = sessions.begin
