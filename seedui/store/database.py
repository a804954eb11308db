"""Connections to SQLite or PostgreSQL, and bringing their tables up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from seedui.errors import SeeduiError, StorageError
from seedui.store import folders, tables

_MIGRATION_LOCK = 0x5EED
LOCK_SECONDS = 30
"""How long a write waits for its turn before it fails."""


def connect(state: Path, database: str | None) -> Engine:
    url = _url(state, database or folders.database_of(state))
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, connect_args={"timeout": LOCK_SECONDS}, hide_parameters=True)
        event.listen(engine, "connect", _set_up_sqlite)
    else:
        try:
            engine = create_engine(
                url, pool_pre_ping=True, connect_args={"connect_timeout": 10}, hide_parameters=True
            )
        except ImportError as error:
            raise SeeduiError("PostgreSQL needs its driver. Run: pip install 'psycopg[binary]'") from error
        event.listen(engine, "connect", _set_up_postgres)
    # SQLite does not wait for its turn while another process switches a new file to WAL.
    with FileLock(state / ".database.lock"), failing_clearly(engine), engine.connect() as connection:
        migrate(connection)
    return engine


def default_file(state: Path) -> Path:
    return state / "seedui.db"


def elsewhere(state: Path, database: str) -> str | None:
    """The URL as it holds from any working folder. None for the state folder's own file."""
    url = _url(state, database)
    if url.get_backend_name() != "sqlite":
        return database
    file = Path(str(url.database)).resolve()
    return None if file == default_file(state).resolve() else f"sqlite:///{file}"


def _url(state: Path, database: str | None) -> URL:
    if not database:
        return URL.create("sqlite", database=str(default_file(state)))
    advice = "--database takes postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    try:
        url = make_url(database)
    except (ArgumentError, ValueError) as error:
        raise SeeduiError(f"The database URL can't be read. {advice}") from error
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise SeeduiError(f"seedui can't keep answers in {url.render_as_string()}. {advice}")


def _set_up_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode=WAL")
    # In WAL mode only FULL syncs each commit, and a commit is what "saved" means.
    connection.execute("PRAGMA synchronous=FULL")
    connection.execute("PRAGMA secure_delete=ON")


def _set_up_postgres(connection: Any, _: object) -> None:
    connection.execute(f"SET lock_timeout = '{LOCK_SECONDS}s'")
    connection.commit()


def is_sqlite(connection: Connection | Engine) -> bool:
    return connection.dialect.name == "sqlite"


@contextmanager
def failing_clearly(engine: Engine) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        cause = str(error.orig).strip().splitlines()[0]
        if is_sqlite(engine):
            place, fix = engine.url.database, "Check that it is seedui's, writable, and on a disk with room."
        else:
            place, fix = (
                engine.url.render_as_string(),
                "Check the URL, and that the server is up and not locked.",
            )
        raise StorageError(f"The database {place} failed: {cause}. {fix}") from error


def lock(connection: Connection) -> int:
    """Become the only writer, across processes, until the transaction ends. Returns the clock."""
    if is_sqlite(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    return connection.execute(_LOCK_CLOCK).scalar_one()


def now(connection: Connection) -> int:
    return connection.execute(_READ_CLOCK).scalar_one()


_READ_CLOCK = select(tables.clock.c.seq)
_LOCK_CLOCK = _READ_CLOCK.with_for_update()


def migrate(connection: Connection) -> None:
    if inspect(connection).has_table("alembic_version"):
        found = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if found == tables.REVISION:
            return
        if found and found > tables.REVISION:
            raise SeeduiError(f"The database is in format {found}, from a later seedui. Upgrade seedui.")
    from alembic import command
    from alembic.config import Config

    connection.exec_driver_sql(
        "BEGIN IMMEDIATE" if is_sqlite(connection) else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
    )
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    command.upgrade(config, "head")
    connection.commit()
    if is_sqlite(connection):
        # What a migration took out stays in the file until then.
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
