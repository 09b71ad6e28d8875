"""Run a stage: a function whose parameters are its flags.

python -m shapecode.support.command MODULE:FUNCTION --help
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_args, get_origin, get_type_hints

from shapecode.support.errors import ShapecodeError, error_line
from shapecode.support.usage import usage_line


def run_as_command(run: Callable[..., None], words: list[str] | None = None) -> None:
    """A list parameter takes several values, and settings, a dictionary or a truth take JSON."""
    parser = argparse.ArgumentParser(description=run.__doc__ or sys.modules[run.__module__].__doc__)
    parameters = get_type_hints(run)
    del parameters["return"]
    for name, kind in parameters.items():
        flag = "--" + name.replace("_", "-")
        if get_origin(kind) is list:
            parser.add_argument(flag, required=True, type=get_args(kind)[0], nargs="*")
        elif kind in (Path, str, int, float):
            parser.add_argument(flag, required=True, type=kind)
        else:
            parser.add_argument(flag, required=True, type=_from_json(kind), metavar="JSON")
    started = time.monotonic()
    try:
        run(**vars(parser.parse_args(words)))
    except (ShapecodeError, OSError) as error:
        sys.exit(error_line(error))
    print(usage_line(time.monotonic() - started), file=sys.stderr)


def _from_json(kind: Any) -> Callable[[str], object]:
    return getattr(kind, "model_validate_json", json.loads)


if __name__ == "__main__":
    run_as_command(resolve_name(sys.argv[1]), sys.argv[2:])
