"""ftest on a real pseudo-terminal."""

import pexpect

from tests.support import COMMAND, environment

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"
_WHERE_IS_THE_CURSOR = "\x1b[6n"
_PASTE_ON = "\x1b[?2004h"


class Terminal:
    def __init__(self, *args, model=None):
        env = environment(model, {"TERM": "xterm"})
        command = [*COMMAND[1:], *map(str, args)]
        self.child = pexpect.spawn(
            COMMAND[0], command, env=env, dimensions=(40, 160), encoding="utf-8", timeout=60
        )
        self.screen = ""  # all that has been read

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)
        assert "Traceback" not in self.screen

    def see(self, text):
        """Reads on until the text shows, answering the prompt's questions as a terminal does."""
        while self.child.expect_exact([text, _WHERE_IS_THE_CURSOR]):
            self.screen += self.child.before
            self.child.send("\x1b[1;1R")
        self.screen += self.child.before + (text if isinstance(text, str) else "")

    def press(self, keys):
        self.child.send(keys)

    def answer(self, keys):
        """Presses keys once the next prompt is listening."""
        self.see(_PASTE_ON)
        self.press(keys)

    def enter(self, line=""):
        self.answer(line + "\r")

    def paste(self, text):
        self.enter(f"\x1b[200~{text}\x1b[201~")

    def exit_status(self):
        self.see(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus
