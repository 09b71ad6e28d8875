"""A model's files, from the Hugging Face hub at a pinned revision or from the user's folder."""

import hashlib
import logging
import sys
from pathlib import Path
from typing import NamedTuple

from shapecode.support.errors import BadFileError, ShapecodeError


class HubUnreachableError(ShapecodeError):
    """The hub gave no answer, as against a refusal or a wrong file."""


class PinnedFile(NamedTuple):
    repository: str
    revision: str
    name: str
    size: int
    sha256: str

    @property
    def folder(self) -> str:
        return self.repository.partition("/")[2]

    def locate(self, weights: Path | None) -> Path:
        path = self._in_folder(Path(weights).expanduser()) if weights else self._from_hub()
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise BadFileError(path, f"is damaged, or not {self.repository}'s; {self._advice}")
        return path

    @property
    def _advice(self) -> str:
        return (
            f"on a machine with a network, run `hf download {self.repository} {self.name} "
            f"--revision {self.revision} --local-dir DIR/{self.folder}`, then give --weights DIR"
        )

    def _in_folder(self, weights: Path) -> Path:
        for path in (weights / self.folder / self.name, weights / self.name):
            if path.is_file():
                return path
        raise BadFileError(weights, f"has no {self.folder}/{self.name}; {self._advice}")

    def _from_hub(self) -> Path:
        from huggingface_hub import (
            constants,
            hf_hub_download,
            try_to_load_from_cache,
        )  # slow to load

        from shapecode.datasets.fetching import explained

        kept = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        if isinstance(kept, str):
            return Path(kept)
        print(
            f"downloading {self.name} of {self.repository} from the Hugging Face hub, "
            f"{self.size / 1e6:.0f} MB, once",
            file=sys.stderr,
        )
        logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # it may print addresses
        try:
            return Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # each HTTP library has errors of its own
            fault = explained(error, "")
            raise (ShapecodeError if fault.lasting else HubUnreachableError)(
                f"{self.repository} could not be downloaded to {constants.HF_HUB_CACHE}: {fault}. "
                f"Try again, or {self._advice}. --code geometric needs no download, but is less "
                "accurate and knows no words"
            ) from None
