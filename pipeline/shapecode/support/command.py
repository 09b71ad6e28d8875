"""Turn a stage's run() into a command whose flags are its parameters."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from typing import get_args, get_origin, get_type_hints

from shapecode.support.errors import ShapecodeError, error_line
from shapecode.support.usage import usage_line


def run_as_command(run: Callable[..., None]) -> None:
    """A list parameter takes several values, and a dict parameter takes JSON."""
    parser = argparse.ArgumentParser(description=sys.modules[run.__module__].__doc__)
    parameters = get_type_hints(run)
    del parameters["return"]
    for name, kind in parameters.items():
        flag = "--" + name.replace("_", "-")
        if get_origin(kind) is list:
            parser.add_argument(flag, required=True, type=get_args(kind)[0], nargs="*")
        elif get_origin(kind) is dict:
            parser.add_argument(flag, required=True, type=json.loads, metavar="JSON")
        else:
            parser.add_argument(flag, required=True, type=kind)
    started = time.monotonic()
    try:
        run(**vars(parser.parse_args()))
    except (ShapecodeError, OSError) as error:
        sys.exit(error_line(error))
    print(usage_line(time.monotonic() - started), file=sys.stderr)
