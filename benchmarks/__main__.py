"""Lists the benchmarks, or runs one.

python -m benchmarks [GROUP]
python -m benchmarks GROUP NAME [--help] ...
"""

import argparse
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pkgutil import resolve_name
from types import UnionType
from typing import Any, Literal, get_args, get_origin

import django

from benchmarks import GROUPS


def print_catalogue(groups: Iterable[str]) -> None:
    for group in groups:
        print(group)
        for name, benchmark in GROUPS[group].items():
            print(f"  {name:14}{benchmark.measures:50}docs/{benchmark.page}")


def parse(group: str, name: str, arguments: Sequence[str]) -> Callable[[], None]:
    """The benchmark with its arguments. Its keyword-only parameters are the options."""
    function = resolve_name(f"benchmarks.{GROUPS[group][name].function}")
    parser = argparse.ArgumentParser(
        prog=f"python -m benchmarks {group} {name}",
        description=inspect.getdoc(function),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for parameter in inspect.signature(function).parameters.values():
        settings, is_required = _reading(parameter.annotation), parameter.default is parameter.empty
        if not is_required and parameter.default:
            settings["help"] = f"default: {parameter.default}"
        if parameter.kind is parameter.KEYWORD_ONLY:
            option = f"--{parameter.name.replace('_', '-')}"
            parser.add_argument(option, required=is_required, **settings)
        elif is_required:
            parser.add_argument(parameter.name, **settings)
        else:
            parser.add_argument(parameter.name, nargs="?", default=parameter.default, **settings)
    return partial(function, **vars(parser.parse_args(arguments)))


def _reading(annotation: Any) -> dict[str, Any]:
    """How argparse is to read a value of that type."""
    kind, parts = get_origin(annotation), get_args(annotation)
    if annotation is bool:
        return {"action": "store_true"}
    if kind is Literal:
        return {"choices": parts}
    if kind is UnionType:  # with None
        return _reading(parts[0])
    if kind is tuple:
        return _reading(parts[0]) | {"nargs": len(parts)}
    if kind is Sequence:
        return _reading(parts[0]) | {"nargs": "+", "action": "extend"}
    return {"type": annotation}


def main(words: Sequence[str]) -> None:
    match words:
        case [] | ["-h" | "--help"]:
            print(__doc__)
            print_catalogue(GROUPS)
        case [group] | [group, "-h" | "--help"] if group in GROUPS:
            print_catalogue([group])
        case [group, name, *arguments] if name in GROUPS.get(group, ()):
            os.environ["DJANGO_SETTINGS_MODULE"] = "errpara.settings"
            django.setup()
            parse(group, name, arguments)()
        case _:
            sys.exit(f"No benchmark is named '{' '.join(words[:2])}'. See `python -m benchmarks`.")


if __name__ == "__main__":
    main(sys.argv[1:])
