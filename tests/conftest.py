import signal

import pytest

# A background job ignores Ctrl-C, and one under nohup a hang-up. The programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)  # unlike ignoring, a handler is not inherited

EDGE_FIXTURES = {"dsn", "ports", "browser", "small_model"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if EDGE_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.edge)
