import signal

# A background job ignores Ctrl-C, and one under nohup a hang-up. The programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
    signal.signal(signal.SIGHUP, lambda *_: None)  # unlike ignoring, a handler is not inherited
