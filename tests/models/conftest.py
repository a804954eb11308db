import asyncio
import os
from contextlib import ExitStack

import pytest

from seedui.models.endpoints import PROVIDERS, Endpoint
from seedui.models.retry import Pace
from seedui.models.runs import Run
from tests.model_server import ModelServer


@pytest.fixture(autouse=True)
def no_keys_of_the_user(monkeypatch):
    provider_keys = {provider.key_variable for provider in PROVIDERS.values()}
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "SEEDUI_")) or name in provider_keys:
            monkeypatch.delenv(name)


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *script: servers.enter_context(ModelServer(*script))


@pytest.fixture
def run(store):
    """Runs a model on the store's items, with short waits, and gives the last Progress."""

    def run(server, items=None, concurrency=4, on=store, **fields):
        endpoint = Endpoint(**{"model": "m", "api_url": server.url, **fields})
        return asyncio.run(Run(on, endpoint, items or on.dataset, Pace(concurrency, first_wait=0.002)).run())

    return run
