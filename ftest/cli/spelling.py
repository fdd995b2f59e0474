"""The Go program's flag spellings: one dash or two, `=` or a space, `-cypher=false`."""

from collections.abc import Mapping, Sequence
from typing import Any

from typer.core import TyperOption

from ftest.cli.plain_help import PlainHelpCommand
from ftest.core.errors import InputError
from ftest.core.phrasing import nearest

_TRUTH = dict.fromkeys(("1", "t", "true", "on", "yes"), True) | dict.fromkeys(
    ("0", "f", "false", "off", "no"), False
)
_WORDS_AFTER_A_SWITCH = ("on", "off", "true", "false")
_MAY_BE_EMPTY = {"record": ("name", "o")}  # as in the Go program


class GoStyleCommand(PlainHelpCommand):
    """Rewrites the arguments first, as typer alone would read `-ontology x` as `-o ntology`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = [param for param in self.get_params(ctx) if isinstance(param, TyperOption)]
        names = {
            name.lstrip("-"): option for option in options for name in option.opts + option.secondary_opts
        }
        return super().parse_args(ctx, respell(args, names, ctx.info_name))


def respell(args: Sequence[str], options: Mapping[str, TyperOption], command: str = "") -> list[str]:
    switches: dict[str | None, list[str]] = {}  # by option, so that the last spelling wins
    values: list[str] = []
    paths: list[str] = []
    rest = list(reversed(args))
    while rest:
        arg = rest.pop()
        if arg == "--":
            paths += reversed(rest)
            break
        if not arg.startswith("-") or arg == "-":
            paths.append(arg)
            continue
        name, equals, value = arg.removeprefix("-").removeprefix("-").partition("=")
        option = options.get(name)
        if option is None:
            close = nearest(name, options)
            raise InputError(f"no flag -{name}; " + (f"did you mean -{close}?" if close else "see -help"))
        if option.is_flag:
            if not equals and rest and rest[-1] in _WORDS_AFTER_A_SWITCH:
                equals, value = "=", rest.pop()
            switches[option.name] = _switch(option, name, value if equals else "true")
        elif equals or rest:
            value = value if equals else rest.pop()
            if (
                not value.strip()
                and name not in _MAY_BE_EMPTY.get(command, ())
                and not name.endswith("extra-body")
            ):
                # As an unset variable gives: taken for absent, it would drop a gate or measure another model.
                raise InputError(f"-{name} was given an empty value; leave the flag out for its default")
            values += [option.opts[0], value]
        else:
            raise InputError(f"-{name} needs a value")
    return [*(flag for switch in switches.values() for flag in switch), *values, "--", *paths]


def _switch(option: TyperOption, name: str, value: str) -> list[str]:
    if value.lower() not in _TRUTH:
        raise InputError(f"-{name} is true or false, not {value!r}")
    negative = any(name == spelling.lstrip("-") for spelling in option.secondary_opts)
    return option.opts[:1] if _TRUTH[value.lower()] != negative else option.secondary_opts[:1]
