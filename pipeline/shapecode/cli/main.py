"""Run a command. Each is imported only when used, so that the light ones start quickly."""

import os
import sys
from concurrent.futures import BrokenExecutor
from importlib import import_module

from shapecode.cli.parser import AXES, WORKFLOW_COMMANDS, build_parser
from shapecode.support.errors import ShapecodeError, error_line
from shapecode.support.memory import collect_seldom, keep_freed_memory, wait_quietly

# Any other command has a module of its own name.
SHARED_MODULES = {
    **dict.fromkeys(("search", "encode", "classify", "duplicates", "browse"), "collection"),
    **dict.fromkeys(("translate", "segment"), "decoding"),
    **dict.fromkeys(("inspect", "rasterise"), "reading"),
}


def main(arguments: list[str] | None = None) -> int:
    """Run the command in `arguments`, by default the process's own. Gives the exit status."""
    if sys.platform == "win32":
        sys.exit("error: shapecode needs Linux or macOS; on Windows, run it under WSL")
    if arguments is None:
        collect_seldom()
        wait_quietly()
    words = sys.argv[1:] if arguments is None else arguments
    if words and words[0] in WORKFLOW_COMMANDS and not {"-h", "--help"} & set(words):
        return import_module("shapecode.cli.workflow").run(words[1:], redraw=words[0] == "redraw")
    options = vars(build_parser().parse_args(_with_axes_joined(words)))
    command = options.pop("command")
    try:
        keep_freed_memory()
        if module := SHARED_MODULES.get(command):
            return import_module(f"shapecode.cli.{module}").run(command, **options)
        return import_module(f"shapecode.cli.{command}").run(**options)
    except KeyboardInterrupt:
        return 130  # as a shell reports Ctrl-C
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (ShapecodeError, OSError, BrokenExecutor) as error:
        print(error_line(error), file=sys.stderr)
        return 1


def _with_axes_joined(words: list[str]) -> list[str]:
    """argparse would take the -z of `--up -z` for an option."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in ("--up", "--front") and word.lower() in AXES:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


if __name__ == "__main__":
    sys.exit(main())
