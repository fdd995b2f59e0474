"""Fits typer to ftest: groups of flags, the Go program's spellings, and help that does not vary."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from itertools import chain
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperOption

from ftest.core.errors import InputError
from ftest.core.phrasing import nearest

_TRUE = ("1", "t", "true", "on", "yes")
_FALSE = ("0", "f", "false", "off", "no")
_WORDS_AFTER_A_SWITCH = ("on", "off", "true", "false")
_MAY_BE_EMPTY = {"record": ("name", "o")}  # as in the Go program


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer needs it, with a parameter for each field of each dataclass that it takes.

    That is how the flags that several commands share are declared once.
    """
    groups: dict[str, tuple[Any, list[str]]] = {}
    parameters: list[Parameter] = []
    for parameter in signature(command).parameters.values():
        if is_dataclass(parameter.annotation):
            members = signature(parameter.annotation).parameters  # type: ignore[arg-type]
            groups[parameter.name] = (parameter.annotation, list(members))
            parameters += members.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def flat(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members})
        command(**values)

    keywords = [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__signature__ = Signature(keywords)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


class GoStyleCommand(TyperCommand):
    """Takes a flag with one dash or two, and with `=` or a space, and a switch as `-cypher=false`.

    Its help shows an argument as `PATH...` under every version of typer; newer ones write `{PATH...}...`.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {}
        for option in self._options(ctx):
            for spelling in option.opts + option.secondary_opts:
                options[spelling.lstrip("-")] = option
        return super().parse_args(ctx, respell(args, options, ctx.info_name))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._arguments())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = [option.get_help_record(ctx) for option in self._options(ctx)]
        for heading, rows in (("Arguments", self._arguments()), ("Options", options)):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _options(self, ctx: Any) -> list[TyperOption]:
        return [parameter for parameter in self.get_params(ctx) if isinstance(parameter, TyperOption)]

    def _arguments(self) -> list[tuple[str, str]]:
        rows = []
        for parameter in self.params:
            if isinstance(parameter, TyperArgument):
                rows.append((parameter.metavar or str(parameter.name).upper(), parameter.help or ""))
        return rows


def respell(args: Sequence[str], options: Mapping[str, TyperOption], command: str = "") -> list[str]:
    """The arguments in a form that typer cannot misread; by itself it takes `-ontology` for `-o ntology`.

    `options` are by their names without dashes. Raises InputError for an unknown flag or a missing value.
    """
    switches: dict[str | None, list[str]] = {}  # by option, so that the last spelling wins
    values: list[str] = []
    paths: list[str] = []
    rest = deque(args)
    while rest:
        arg = rest.popleft()
        if arg == "--":
            paths += rest
            break
        if not arg.startswith("-") or arg == "-":
            paths.append(arg)
            continue
        name, equals, value = arg.removeprefix("-").removeprefix("-").partition("=")
        if name not in options:
            close = nearest(name, options)
            raise InputError(f"no flag -{name}; " + (f"did you mean -{close}?" if close else "see -help"))
        option = options[name]
        if option.is_flag:
            if not equals:
                value = rest.popleft() if rest and rest[0] in _WORDS_AFTER_A_SWITCH else "true"
            switches[option.name] = _switch(option, name, value)
            continue
        if not equals:
            if not rest:
                raise InputError(f"-{name} needs a value")
            value = rest.popleft()
        may_be_empty = name in _MAY_BE_EMPTY.get(command, ()) or name.endswith("extra-body")
        if not value.strip() and not may_be_empty:
            # As an unset variable gives: taken for absent, it would drop a gate or measure another model.
            raise InputError(f"-{name} was given an empty value; leave the flag out for its default")
        values += [option.opts[0], value]
    return [*chain.from_iterable(switches.values()), *values, "--", *paths]


def _switch(option: TyperOption, name: str, value: str) -> list[str]:
    """The spelling that sets it so: none, for a switch that is off and has no `-no-` form."""
    if value.lower() not in _TRUE + _FALSE:
        raise InputError(f"-{name} is true or false, not {value!r}")
    on = value.lower() in _TRUE
    if f"-{name}" in option.secondary_opts:
        on = not on
    return option.opts[:1] if on else option.secondary_opts[:1]
