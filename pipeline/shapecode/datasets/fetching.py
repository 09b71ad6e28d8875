"""Bring a file or a Hugging Face data set to disk, or say in a few words why not.

Causes are worded here, since a library's message may quote a signed address or a token.
"""

import errno
import hashlib
import logging
import os
import socket
import ssl
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pooch
from huggingface_hub import constants, get_session, hf_hub_download, list_repo_files
from tqdm import tqdm
from tqdm.contrib.concurrent import thread_map

from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Json

HUB = "hf://"
SECONDS_BETWEEN_BARS = 10
REFUSED = (401, 403)
HUB_ADVICE = (
    "; a gated set needs its makers' approval and a valid token, from `hf auth login` or HF_TOKEN"
)


class FetchError(ShapecodeError):
    def __init__(self, cause: str, lasting: bool = False) -> None:
        super().__init__(cause)
        self.lasting = lasting  # trying again would not help


class _Bar(tqdm):
    """Shown in a log too, but seldom."""

    hidden = False

    def __init__(self, *given: Any, **options: Any) -> None:
        options.pop("name", None)  # Hugging Face's own
        super().__init__(
            *given, **options | {"mininterval": SECONDS_BETWEEN_BARS, "disable": self.hidden}
        )


class _NoBar(_Bar):
    hidden = True


def first_to_answer(addresses: list[str], bring: Callable[[str], None]) -> None:
    """Try each in turn. Only its host is named, as the rest of an address may hold a token."""
    causes = []
    for address in addresses:
        try:
            return bring(address)
        except ShapecodeError as error:
            if len(addresses) == 1:
                raise
            host = "huggingface.co" if address.startswith(HUB) else urlsplit(address).hostname
            causes.append(f"{host or 'on disk'}: {error}")
            print(causes[-1], file=sys.stderr, flush=True)
    raise FetchError("; ".join(causes))


def fetch_file(address: str, name: str, folder: Path, recipe: Json) -> Path:
    """A verified file. One that was on disk already is used where it lies."""
    if "://" not in address:
        return verified(Path(address).expanduser(), recipe)
    fetch = _from_hub if address.startswith(HUB) else _from_web
    return _retried(partial(fetch, address, name, folder, recipe), address, name, recipe)


def fetch_snapshot(address: str, folder: Path, recipe: Json) -> None:
    """Download the files of a Hugging Face data set that `recipe` wants into `folder`."""

    def download() -> Path:
        options = _hub_options(address, folder, recipe)
        # Not snapshot_download, which passes a half-filled folder as whole if the host is down.
        names = list_repo_files(
            options["repo_id"], revision=options["revision"], repo_type="dataset"
        )
        wanted = [name for name in names if any(map(Path(name).match, recipe["keep"]))]
        missing = [name for name in wanted if not (folder / name).exists()]
        bring = partial(hf_hub_download, tqdm_class=_NoBar, **options)
        thread_map(lambda name: bring(filename=name), missing, max_workers=8, tqdm_class=_Bar)
        return folder

    _retried(download, address, recipe["title"], recipe)


def verified(path: Path, recipe: Json) -> Path:
    """`path`, if it is the file that `recipe` describes. Otherwise a FetchError says why not."""
    if not path.is_file():
        raise FetchError(f"there is no file {path.name} at that address", lasting=True)
    with path.open("rb") as file:
        if file.read(512).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise FetchError(f"{path.name} is a web page, not the data")
        if recipe.get("bytes") not in (None, path.stat().st_size):
            raise FetchError(f"{path.name} has {path.stat().st_size} bytes, not {recipe['bytes']}")
        if checksum := recipe.get("checksum"):
            accepted = [
                one.lower() for one in ([checksum] if isinstance(checksum, str) else checksum)
            ]
            algorithm, expected = accepted[0].split(":")
            file.seek(0)
            found = hashlib.file_digest(file, algorithm).hexdigest()
            if f"{algorithm}:{found}" not in accepted:
                raise FetchError(f"{path.name} has the {algorithm} {found}, not {expected}")
    return path


def _from_web(address: str, name: str, folder: Path, recipe: Json) -> Path:
    with _Bar(desc=name, unit="B", unit_scale=True, total=1) as bar:
        download = pooch.HTTPDownloader(bar, chunk_size=2**16, timeout=recipe["timeout"])
        download(address, str(folder / name), None)
    if limit := recipe.get("first_bytes"):
        os.truncate(folder / name, min(limit, (folder / name).stat().st_size))
    return verified(folder / name, recipe)


def _from_hub(address: str, name: str, folder: Path, recipe: Json) -> Path:
    options = _hub_options(address, folder, recipe)
    path = Path(hf_hub_download(filename=name, tqdm_class=_Bar, **options))
    try:
        return verified(path, recipe)
    except FetchError:
        path.unlink()  # or the next try would take it as done
        raise


def _hub_options(address: str, folder: Path, recipe: Json) -> Json:
    """The library finds the user's token itself, and sends it only to its own endpoint."""
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = recipe["timeout"]
    constants.HF_HUB_ETAG_TIMEOUT = recipe["timeout"]
    # Listing a repository has no timeout of its own.
    hooks = get_session().event_hooks["request"]
    if _limit_wait not in hooks:
        hooks.append(_limit_wait)
    repository, _, revision = address.removeprefix(HUB).partition("@")
    place = {"repo_id": repository, "revision": revision or None, "repo_type": "dataset"}
    return place | {"local_dir": folder}


def _limit_wait(request: Any) -> None:
    limits = request.extensions.get("timeout", {})
    limits.update({key: wait or constants.HF_HUB_DOWNLOAD_TIMEOUT for key, wait in limits.items()})


def _retried(fetch: Callable[[], Path], address: str, name: str, recipe: Json) -> Path:
    for attempt in range(recipe["retries"] + 1):
        try:
            return fetch()
        except Exception as error:  # each HTTP library has errors of its own
            fault = error if isinstance(error, FetchError) else explained(error, address)
        if fault.lasting or attempt == recipe["retries"]:
            break
        print(f"{name}: {fault}; trying again", file=sys.stderr, flush=True)
        time.sleep(2**attempt)
    raise fault


def explained(error: BaseException, address: str) -> FetchError:
    """A library's error as a few words that do not repeat the `address`."""
    chain: list[Any] = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    for each in chain:
        if (status := getattr(getattr(each, "response", None), "status_code", 0)) in REFUSED:
            cause = f"the host refused access (HTTP {status})"
            return FetchError(cause + HUB_ADVICE * address.startswith(HUB), lasting=True)
        if isinstance(each, ssl.SSLCertVerificationError):
            cause = f"the host's certificate cannot be trusted ({each.verify_message})"
            return FetchError(cause, lasting=True)
        if status >= 400:
            return FetchError(f"the host answered HTTP {status}", lasting=status in (404, 410))
    kinds = " ".join(type(each).__name__ for each in chain)
    if "Timeout" in kinds:
        return FetchError("the host stopped answering")
    if "IncompleteRead" in kinds or "ProtocolError" in kinds:
        return FetchError("the transfer was cut off")
    if any(isinstance(each, ssl.SSLError) for each in chain):
        return FetchError("no secure connection could be made")
    if any(isinstance(each, socket.gaierror) for each in chain):
        return FetchError("the host's name cannot be found; it may be gone, or the network down")
    # Only a built-in error's number is the system's.
    built_in = (each for each in chain if type(each).__module__ == "builtins")
    numbers = [each.errno for each in built_in if isinstance(each, OSError) and each.errno]
    detail = os.strerror(numbers[-1]) if numbers else type(chain[-1]).__name__
    is_full = bool({errno.ENOSPC, errno.EDQUOT} & set(numbers))
    return FetchError(f"it could not be fetched ({detail})", lasting=is_full)
