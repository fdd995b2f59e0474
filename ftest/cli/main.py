"""The `ftest` command: its subcommands, and the exit status for each way of ending."""

import atexit
import errno
import gc
import io
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from ftest.cli.output import OutputLost, complain, give_up_stdout, hide_passwords, to_stderr, to_stdout
from ftest.cli.parsing import GoStyleCommand, with_groups
from ftest.core.errors import EndpointError, InputError
from ftest.core.version import VERSION

# Each subcommand's module in this package, and its function there. A module imports what its commands need
# inside them, so that start-up and --help stay quick.
SUBCOMMANDS = {
    "import": ("new_files", "import_logs"),
    "record": ("record", "record"),
    "label": ("gold", "label"),
    "check": ("checks", "check_fixtures"),
    "run": ("run", "run_fixtures"),
    "review": ("gold", "review"),
    "compare": ("saved_runs", "compare_saved"),
    "report": ("saved_runs", "report_saved"),
    "audit": ("checks", "audit_gates"),
    "judge": ("checks", "check_judge"),
    "cypher": ("graph", "print_graph"),
    "load": ("graph", "load_graph"),
    "memory": ("memory", "show_memory"),
    "doctor": ("checks", "check_endpoint"),
    "init": ("new_files", "copy_starters"),
    "schema": ("new_files", "print_schema"),
}


def application(subcommands: Iterable[str] = SUBCOMMANDS) -> typer.Typer:
    """The program with these subcommands. Only their modules are imported."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "-help", "--help"], "max_content_width": 110},
    )

    @app.callback()
    def ftest() -> None:
        """Measure how well a model pulls storable facts out of everyday conversation.

        A flag takes one dash or two. Exit status: 0 fine; 1 a gate failed, or a turn could not be
        extracted; 2 unusable arguments or input; 130 interrupted.
        """

    for name in subcommands:
        module, function_name = SUBCOMMANDS[name]
        function = getattr(import_module(f"ftest.cli.{module}"), function_name)
        app.command(name, cls=GoStyleCommand)(with_groups(function))
    return app


def main() -> None:
    """Run the subcommand that `sys.argv` names, and turn any error of ftest's into a message and a status."""
    # Imports and a run make many objects and free few: collecting often, and at exit, only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # What a program reads is UTF-8 whatever the locale; a terminal keeps its own encoding.
            for_a_program = stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if for_a_program else None, errors="backslashreplace")
    hide_passwords(sys.argv[1:])
    first = sys.argv[1] if len(sys.argv) > 1 else ""
    try:
        if first in ("-version", "--version"):
            to_stdout(f"ftest {VERSION}")
        else:
            application([first] if first in SUBCOMMANDS else SUBCOMMANDS)(prog_name="ftest")
    except InputError as error:
        for fault in error.faults:
            complain(fault)
        sys.exit(2)
    except MemoryError:
        complain("there is not enough memory for this input")
        sys.exit(2)
    except EndpointError as error:
        complain(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        to_stderr("interrupted")
        sys.exit(130)
    except OutputLost:
        sys.exit(1)
    except OSError as error:
        if error.filename or error.errno not in (errno.ENOSPC, errno.EPIPE, errno.EIO):
            raise
        give_up_stdout(error)  # typer prints help by itself
        sys.exit(1)
