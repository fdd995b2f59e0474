"""With several models, each must be one that the server really has."""

from collections.abc import Sequence
from functools import cache
from threading import Lock

from ftest.adapters.model.client import ModelClient
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest
from ftest.core.request.drift import listed_as


def require_listing(clients: Sequence[ModelClient]) -> None:
    """Checked before the first real call, so that a run served from the cache needs no server."""
    check, one_at_a_time = cache(lambda: _ensure_listed(clients)), Lock()

    def before_call() -> None:
        with one_at_a_time:
            check()

    for client in clients:
        client.before_call = before_call


def _ensure_listed(clients: Sequence[ModelClient]) -> None:
    """mlx-serve answers an unknown name with its default model, which would be compared with itself."""
    served = [client for client in clients if not client.embedded]
    listed = served[0].listed_models() if served else None
    if listed is None:
        return
    faults = []
    first_names: dict[str, str] = {}
    for name in (client.settings.model for client in served):
        entry = listed_as(name, listed)
        if entry is None:
            offered = nearest(name, listed) or ", ".join(listed[:10]) or "nothing"
            faults.append(f"-model {name}: {served[0].where} does not list it; it has {offered}")
        elif (first := first_names.setdefault(entry, name)) != name:
            faults.append(f"-model {name} and -model {first} are one model at {served[0].where}: {entry}")
    if faults:
        raise InputError(*faults)
