"""Where each data set lies, and how one that is missing can be had."""

from pathlib import Path

from shapecode.datasets.settings import DownloadSettings
from shapecode.support.types import Json

ADDRESSES = "SHAPECODE_ADDRESSES"  # the variable that hands them to the download stage
REQUIRED = ("folder", "pairs_file", "split_file", "marker")
OPTIONAL = ("published_maps", "published_errors", "meshes")
# A folder that holds only these has not been unpacked.
NOT_CONTENT = (".zip", ".7z", ".tgz", ".md")


class Sources:
    """`table` has the rows of downloads.yaml, and one for each set that the user declares."""

    def __init__(self, data: Path, downloads: DownloadSettings, table: Json) -> None:
        self.data, self.settings = data, downloads
        self.folder = Path(downloads.folder).expanduser().absolute()
        self.table: dict[str, Json] = table

    def located(self, row: Json) -> Json:
        """A set's row, with what the data folder lacks pointed at the downloads folder."""
        if "base" in row:
            return row | {"base": self.located(row["base"])}
        if row.get("synthetic"):
            return row
        if row.get("unsorted"):
            return row | {"downloaded": self._downloads_in_data()}
        lacking = self.lacking(row)
        moved = [key for key in REQUIRED if key in row and self._source_of(row[key]) in lacking]
        if "meshes" in row and not is_present(self.data / row["meshes"]):
            moved.append("meshes")
        return row | {key: str(self.folder / row[key]) for key in moved}

    def lacking(self, row: Json) -> list[str]:
        """The sources of whatever a set needs and is not on disk."""
        row = row.get("base", row)
        paths = [] if row.get("synthetic") else [row[key] for key in REQUIRED if key in row]
        absent = [path for path in paths if not is_present(self.data / path)]
        return list(dict.fromkeys(map(self._source_of, absent)))

    def recipe(self, name: str) -> Json:
        """All that the download stage needs to know."""
        source, settings = self.table[name], self.settings
        if name in settings.checksums:
            unpinned = dict.fromkeys(["bytes", "first_bytes"])
            source = source | unpinned | {"checksum": settings.checksums[name]}
        return source | {
            "addresses": self._addresses(name) if settings.enabled else [],
            "folder": str(self.folder),
            "placed": [str(path) for path in self._places(name)],
            "retries": settings.retries,
            "timeout": settings.timeout,
        }

    def obtainable(self, name: str) -> bool:
        # A second download would bring what the first did.
        unpacked = is_present(self.folder / self.table[name]["into"])
        return not unpacked and bool(self.recipe(name)["addresses"] or self._is_placed(name))

    def advice(self, name: str) -> str:
        """A source's size and terms, and the one step that gets it."""
        source, addresses = self.table[name], self.recipe(name)["addresses"]
        if not self.obtainable(name):
            step = self.by_hand(name)
        elif self._is_placed(name):
            step = "A run that needs it unpacks the archive that is here."
        elif source.get("gated") and addresses[0].startswith("hf://"):
            step = f"Ask for access at {_page(source)}, and run `hf auth login`; a run fetches it."
        else:
            step = "A run that needs it downloads it."
        about = f" ({source['size']}). {source['terms']}" if "terms" in source else "."
        return f"{source['title']}{about} {step}"

    def by_hand(self, name: str) -> str:
        source = self.table[name]
        if "terms" not in source:  # a user's own, whose addresses may hold keys
            return (
                f"Put it in the data folder as {Path(source['into']).name}, or give its archive's "
                f"address in downloads.addresses.{name}."
            )
        layout = f" ({source['layout']})" if "layout" in source else ""
        file = source["file"].format(synset="<synset>")
        return (
            f"Get it from {_page(source)}, and put it in the data folder as {file}, "
            f"or unpacked as {source['into']}{layout}."
        )

    def _addresses(self, name: str) -> list[str]:
        source, mirror = self.table[name], self.settings.mirror
        if name in self.settings.addresses:
            return self.settings.addresses[name]
        if mirror:
            place, mark, query = mirror.partition("?") if "://" in mirror else (mirror, "", "")
            return [f"{place.rstrip('/')}/{source['file']}{mark}{query}"]
        return source.get("addresses", [])

    def _downloads_in_data(self) -> list[str]:
        data, folder = self.data.resolve(), self.folder.resolve()
        if data not in folder.parents:
            return []
        return [str(folder.relative_to(data) / source["into"]) for source in self.table.values()]

    def _places(self, name: str) -> list[Path]:
        return [self.data, self.data / self.table[name]["into"], self.folder]

    def _is_placed(self, name: str) -> bool:
        pattern = self.table[name]["file"].format(synset="0" + "[0-9]" * 7)
        return any(any(folder.glob(pattern)) for folder in self._places(name))

    def _source_of(self, path: str) -> str:
        return next(
            name
            for name, source in self.table.items()
            for root in (Path(), self.folder)
            if Path(path).is_relative_to(root / source["into"])
        )


def is_present(path: Path) -> bool:
    """Whether it is a file, or a folder with some data in it."""
    if not path.is_dir():
        return path.is_file()
    return any(item.name[0] != "." and item.suffix not in NOT_CONTENT for item in path.iterdir())


def source_paths(dataset: Json) -> list[tuple[Path, str]]:
    """The files or folders that a set is read from, each with a pattern if only some of it is."""
    source = dataset.get("base", dataset)
    keys = [] if source.get("synthetic") else [*REQUIRED, *OPTIONAL]
    patterns = {"folder": source.get("pattern", ""), "meshes": "*/*/models/model_normalized.obj"}
    return [
        (Path(source["data"], source[key]), patterns.get(key, "")) for key in keys if key in source
    ]


def _page(source: Json) -> str:
    address: str = source.get("page") or source["addresses"][0]
    return address.partition("@")[0].replace("hf://", "https://huggingface.co/datasets/")
