"""The command line. It imports nothing slow, so that --help answers at once."""

from argparse import SUPPRESS, Action, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from shapecode.matching.methods import DEFAULT, MATCHERS, PARTS

AXES = ["x", "y", "z", "-x", "-y", "-z"]
MODEL = "--model results/own/model"
# Each command's summary and example.
COMMANDS = {
    "run": ("run the bundled workflow here", "--cores 2 --config study=own data=meshes"),
    "redraw": ("like run, but only redraw tables, figures and the report", "--cores 2"),
    "compare": ("set results side by side, with the settings that differ", "results/a results/b"),
    "evaluate": ("score any method's codes, maps or part labels", "maps mine/ --set scape"),
    "check": ("check a GPU by training on it for a few minutes", "--device cuda"),
    "inspect": ("show what is read from shape files", "meshes/ --json"),
    "rasterise": ("write voxels, points and views to Zarr", "meshes/ -o meshes.zarr --up z"),
    "search": ("find the most similar shapes", "scan.xyz --in meshes/ --sheet found.png"),
    "classify": ("label shapes, as CSV", "meshes/ --examples labelled/"),
    "duplicates": ("find copies in any format, unit, pose or tessellation, as CSV", "meshes/"),
    "browse": ("write one offline page for a collection", "meshes/ -o meshes.html"),
    "encode": ("write shapes' codes, as CSV or HDF5", "meshes/ -o codes.h5"),
    "translate": ("decode shapes to other representations", f"scan.xyz {MODEL} --to voxels"),
    "segment": ("label every vertex with its part, as coloured PLY", f"chair.obj {MODEL}"),
    "match": ("map each vertex of one pose to a vertex of another", "a.obj b.obj -o map.txt"),
    "register": ("lay a template mesh on each of many shapes", "template.obj scans/ -o registered"),
}
WORKFLOW_COMMANDS = ("run", "redraw")
MODEL_COMMANDS = ("classify", "encode", "translate", "search", "segment")
READY_COMMANDS = ("search", "classify", "duplicates", "browse", "encode")
ON_SHAPES = {*MODEL_COMMANDS, *READY_COMMANDS}


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version  # slow to load

        print(f"shapecode {version('shapecode')}")
        parser.exit()


def build_parser() -> ArgumentParser:
    """The parser of every command but `run` and `redraw`, whose options go on to Snakemake."""
    parser = ArgumentParser(prog="shapecode", epilog="example: shapecode classify --help")
    parser.add_argument(
        "--version", action=_Version, nargs=0, default=SUPPRESS, help="show the version and exit"
    )
    group = parser.add_subparsers(dest="command", required=True)
    commands = {
        name: group.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"example:\n  shapecode {name} {example}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        for name, (summary, example) in COMMANDS.items()
    }
    for name in WORKFLOW_COMMANDS:
        commands[name].add_argument(
            "arguments", nargs="*", help="Snakemake's own; `snakemake --help` lists them"
        )
    for name in ("inspect", "rasterise", *ON_SHAPES):
        many = "*" if name == "search" else "+"
        commands[name].add_argument(
            "paths", type=Path, nargs=many, metavar="PATH", help="file or folder"
        )
    for name in ("inspect", "rasterise", "match", "register", *ON_SHAPES):
        commands[name].add_argument(
            "--keep-clutter",
            action="store_true",
            help="keep stray points, far specks and the floor under a scan",
        )
    commands["inspect"].add_argument(
        "--json", dest="as_json", action="store_true", help="a JSON line a file"
    )
    _check(commands["check"])
    _compare(commands["compare"])
    _evaluate(commands["evaluate"])
    _rasterise(commands["rasterise"])
    _match(commands["match"])
    _register(commands["register"])
    _on_model(commands)
    _without_model(commands)
    return parser


def _check(command: ArgumentParser) -> None:
    command.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="default: cuda")
    command.add_argument("--width", type=int, default=64, help="of the networks; default: 64")
    command.add_argument("--steps", type=int, default=100, help="in each timing; default: 100")


def _compare(command: ArgumentParser) -> None:
    command.add_argument(
        "folders", type=Path, nargs="+", metavar="RESULTS", help="a study's folder"
    )
    command.add_argument(
        "--table",
        dest="tables",
        action="append",
        metavar="NAME",
        help="only this one; may be repeated",
    )


def _evaluate(command: ArgumentParser) -> None:
    kinds = command.add_subparsers(dest="kind", required=True)

    def add(name: str, metavar: str, summary: str) -> ArgumentParser:
        kind = kinds.add_parser(name, help=summary, description=f"Score {summary}.")
        kind.add_argument("path", type=Path, metavar=metavar)
        kind.add_argument(
            "-o", "--output", type=Path, metavar="FILE.csv", help="default: standard output"
        )
        return kind

    codes = add("codes", "FILE.npz|FILE.h5", "codes, by retrieval of their class")
    codes.add_argument("--labels", type=Path, metavar="TABLE", help="the columns path and label")
    codes.add_argument(
        "--via", type=str.lower, metavar="NAME", help="one representation of a store"
    )
    one = add("map", "MAP.txt", "one map between two meshes")
    for flag, metavar in (("--source", "SHAPE"), ("--target", "MESH"), ("--truth", "MAP.txt")):
        one.add_argument(flag, type=Path, required=True, metavar=metavar)
    for kind, example in (
        (add("maps", "FOLDER", "the maps SOURCE__TARGET.txt of a deformable set"), "scape"),
        (add("parts", "FOLDER", "the part labels of a set's meshes"), "psb"),
    ):
        kind.add_argument("--set", dest="name", required=True, help=f"such as {example}")
        kind.add_argument("--data", type=Path, default="data", metavar="DIR", help="default: data")


def _axis(command: ArgumentParser, flag: str, meaning: str, default: str | None = None) -> None:
    command.add_argument(flag, type=str.lower, choices=AXES, default=default, help=meaning)


def _part(command: ArgumentParser, meaning: str) -> None:
    command.add_argument("--part", choices=PARTS, default="auto", help=meaning)


def _rasterise(command: ArgumentParser) -> None:
    command.add_argument("-o", "--output", type=Path, required=True, metavar="STORE.zarr")
    _axis(command, "--up", "default: y, unless a file declares another")
    _axis(command, "--front", "default: z, or -y when z is up")


def _on_model(commands: dict[str, ArgumentParser]) -> None:
    kinds: dict[str, Any] = {"type": str.lower, "metavar": "REPRESENTATION"}
    for name in ON_SHAPES:
        command, is_optional = commands[name], name in READY_COMMANDS
        command.add_argument(
            "--model",
            type=Path,
            required=not is_optional,
            metavar="DIR",
            help="a study's model folder" + ("; by default none is used" if is_optional else ""),
        )
        command.add_argument(
            "--weights", type=Path, metavar="DIR", help="pretrained models, in place of a download"
        )
        if name in MODEL_COMMANDS:
            command.add_argument(
                "--via", **kinds, help="read shapes as this; by default a mesh is read as all"
            )
        _axis(
            command,
            "--up",
            "the files' up axis, for a model, words or pictures; worked out by default",
        )
        _axis(
            command, "--front", "the axis that they face along, for a model; worked out by default"
        )
    for name, files in (
        ("classify", "FILE.csv"),
        ("search", "FILE.csv"),
        ("duplicates", "FILE.csv"),
        ("encode", "FILE.csv|FILE.h5"),
    ):
        commands[name].add_argument(
            "-o", "--output", type=Path, metavar=files, help="default: standard output"
        )
    for name, folder in (("translate", "translated"), ("segment", "segmented")):
        commands[name].add_argument(
            "-o",
            "--output",
            type=Path,
            default=Path(folder),
            metavar="DIR",
            help=f"default: {folder}",
        )
    commands["classify"].add_argument(
        "--axes", action="store_true", help="add the columns up and front"
    )
    commands["translate"].add_argument("--to", **kinds, help="default: all")
    commands["segment"].add_argument("--category", help="whose parts to use; worked out by default")
    search = commands["search"]
    search.add_argument(
        "--in",
        "--collection",
        dest="collection",
        type=Path,
        nargs="+",
        metavar="PATH",
        help="shapes, folders or stored codes; by default the queries search each other",
    )
    search.add_argument("--in-via", dest="collection_via", **kinds, help="--via for the collection")
    search.add_argument("-k", "--count", type=int, default=5, help="results a query; default: 5")
    search.add_argument(
        "--rerank",
        action="store_true",
        help="compare shapes' neighbours too, to find more of a kind",
    )
    search.add_argument("--sheet", type=Path, metavar="FILE.png", help="draw a contact sheet")
    search.add_argument(
        "--align", type=Path, metavar="DIR", help="write each result as it lies on its query"
    )


def _without_model(commands: dict[str, ArgumentParser]) -> None:
    for name in ("search", "classify", "browse", "encode"):
        commands[name].add_argument(
            "--code",
            type=str.lower,
            choices=("ready", "geometric"),
            help="default: ready; geometric needs no download",
        )
    commands["search"].add_argument(
        "--text",
        action="append",
        metavar="WORDS",
        help="search by an English phrase; may be repeated",
    )
    classify, browse = commands["classify"], commands["browse"]
    classify.add_argument(
        "--examples",
        type=Path,
        metavar="DIR|TABLE",
        help="a folder for each class, or paths and labels",
    )
    classify.add_argument("--classes", metavar="NAME,NAME", help="English names, with no examples")
    classify.add_argument(
        "--guess", action="store_true", help="label even a shape that is like none of the classes"
    )
    browse.add_argument("-o", "--output", type=Path, required=True, metavar="PAGE.html")


def _match(match: ArgumentParser) -> None:
    match.add_argument("source", type=Path, metavar="SOURCE")
    match.add_argument("target", type=Path, metavar="TARGET")
    match.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="MAP.txt",
        help="line i holds the 0-based target of source vertex i",
    )
    match.add_argument(
        "--method",
        default=DEFAULT,
        help=f"{', '.join(MATCHERS)}, or the import path of yours; default: {DEFAULT}",
    )
    _part(match, "which mesh is only part of the other; by default, one that has been cut open")
    match.add_argument(
        "--picture", type=Path, metavar="FILE", help="draw colour transfer and match lines"
    )
    match.add_argument(
        "--details", type=Path, metavar="FILE.json", help="feature points and sparse matches"
    )
    match.add_argument(
        "--landmarks",
        type=Path,
        metavar="FILE",
        help="rows of a source and a target vertex, from 0",
    )
    match.add_argument(
        "--confidence", type=Path, metavar="OUT.txt", help="0 to 1 for each source vertex"
    )
    match.add_argument(
        "--labels",
        type=Path,
        nargs=2,
        metavar=("TARGET_LABELS", "OUT.txt"),
        help="carry a label for each target vertex over to the source",
    )
    match.add_argument(
        "--colours", type=Path, metavar="OUT.ply", help="the source in the target's vertex colours"
    )
    match.add_argument(
        "--texture", type=Path, metavar="OUT.obj", help="the source with the target's texture"
    )
    _axis(match, "--up", "for the picture; default: y")


def _register(command: ArgumentParser) -> None:
    command.add_argument("template", type=Path, metavar="TEMPLATE", help="a mesh")
    command.add_argument(
        "paths", type=Path, nargs="+", metavar="TARGET", help="mesh, cloud or folder"
    )
    command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    _part(command, "as for match; the source is the template")
    command.add_argument(
        "--labels", type=Path, metavar="FILE", help="a label for each of the template's vertices"
    )
    command.add_argument(
        "--landmarks",
        type=Path,
        metavar="FILE",
        help="the template's: a table, or .mrk.json, .fcsv, .tps, .pp or .pts",
    )
    command.add_argument(
        "--also",
        type=Path,
        nargs="+",
        default=[],
        metavar="TEMPLATE",
        help="further templates, each with a landmark file of its name beside it",
    )
    _axis(command, "--up", "the template's, for the contact sheet; default: y", "y")
