import gc
import os
import secrets
import time
from contextlib import ExitStack

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, make_url

from seedui.store import Store
from tests.site import opened_site
from tests.support import make_dataset

settings.register_profile("seedui", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seedui")


def pytest_collection_finish():
    """The collector would otherwise search all that was imported for garbage, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def postgres_url():
    """A new, empty database on the server that SEEDUI_TEST_POSTGRES names."""
    if not (server := os.environ.get("SEEDUI_TEST_POSTGRES")):
        pytest.skip("set SEEDUI_TEST_POSTGRES to a server's URL to test on PostgreSQL")
    name = f"seedui_test_{secrets.token_hex(6)}"
    admin = create_engine(make_url(server).set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    yield make_url(server).set(database=name).render_as_string(hide_password=False)
    admin.dispose()
    with admin.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    admin.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    """Runs a test on both databases. None is the state folder's SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "state", make_dataset()) as opened:
        yield opened


@pytest.fixture
def wait(monkeypatch):
    """`wait(minutes)` moves the clock on."""
    real, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: real() + ahead[0] * 60)
    return lambda minutes: ahead.__setitem__(0, ahead[0] + minutes)


@pytest.fixture
def open_site(tmp_path, request):
    """`open_site(study=TOML, ...)` gives a client of the routes, served in this process: see `tests.site`."""
    # Set up first, so that the database is dropped only once the site has closed.
    for name in {"database_url", "postgres_url"} & set(request.fixturenames):
        request.getfixturevalue(name)
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(opened_site(tmp_path / "state", **options))
