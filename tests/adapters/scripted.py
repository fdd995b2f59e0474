"""Asking a client, and a server that follows a script."""

import itertools

import pytest

from ftest.adapters.model import endpoint
from ftest.adapters.model.client import ModelClient
from ftest.core.errors import EndpointError
from ftest.core.request.settings import ModelSettings
from tests.support import MockModel, completion

FINE = (200, completion("fine"))


def ask(client, text="Hello", **options):
    return client.complete([{"role": "user", "content": text}], {"type": "object"}, **options)


def failure(client, text="Hello"):
    with pytest.raises(EndpointError) as raised:
        ask(client, text)
    return raised.value


def in_turn(*replies):
    script = itertools.chain(replies, itertools.repeat(replies[-1]))
    return MockModel(lambda _: next(script))


@pytest.fixture
def client_of(monkeypatch):
    """Makes clients that barely pause between attempts, and closes them."""
    monkeypatch.setattr(endpoint, "FIRST_PAUSE", 0.001)
    made = []

    def make(url, warn=lambda _: None, progress=None, **settings):
        made.append(
            ModelClient(ModelSettings(**{"model": "mock", "url": url, **settings}), None, warn, progress)
        )
        return made[-1]

    yield make
    for client in made:
        client.close()
