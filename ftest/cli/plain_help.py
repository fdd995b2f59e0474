"""A command's help, the same under every version of typer."""

from typing import Any

from typer.core import TyperArgument, TyperCommand


class PlainHelpCommand(TyperCommand):
    """Shows an argument as `PATH...`, where newer versions write `{PATH...}...` and `<list[str]>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = (
            one.get_help_record(ctx) for one in self.get_params(ctx) if not isinstance(one, TyperArgument)
        )
        for heading, rows in (("Arguments", self._arguments()), ("Options", list(filter(None, options)))):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _arguments(self) -> list[tuple[str, str]]:
        arguments = (one for one in self.params if isinstance(one, TyperArgument))
        return [(one.metavar or str(one.name).upper(), one.help or "") for one in arguments]
