"""Files that are downloaded once, checked, and kept in a cache folder."""

import os
from contextlib import suppress
from pathlib import Path

from textcnn_v1.errors import TextCNNError

CACHE_VARIABLE = "TEXTCNN_V1_DATA"
_SLOW_TO_HASH = 100_000_000  # Bytes. A larger file is hashed again only after it changes.


def cache_folder() -> Path:
    import pooch

    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("textcnn_v1")).expanduser()


def fetch(name: str, url: str, checksum: str) -> Path:
    """The cached file `name`, downloaded if absent. `checksum` is `sha256:HEX` or `md5:HEX`."""
    path = cache_folder() / name
    try:
        # pooch would overwrite a file that fails the checksum, and it may be the user's only copy.
        if path.exists():
            _verify(path, url, checksum)
        else:
            _download(path, url, checksum)
    except OSError as error:
        raise TextCNNError(
            f"Cannot use {path}: {error.strerror}. Set {CACHE_VARIABLE} to another folder."
        ) from error
    return path


def _download(path: Path, url: str, checksum: str) -> None:
    import pooch
    from requests import RequestException

    advice = (
        f"Get it from {url} and save it as {path}, "
        f"or set {CACHE_VARIABLE} to a folder that holds it."
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(url, checksum, fname=path.name, path=path.parent)
    except RequestException as error:
        cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
        raise TextCNNError(f"Could not download {path.name} ({cause}). {advice}") from error
    except ValueError as error:
        raise TextCNNError(
            f"The download of {path.name} had the wrong checksum and was discarded. {advice}"
        ) from error


def _verify(path: Path, url: str, checksum: str) -> None:
    import pooch

    status = path.stat()
    receipt = path.with_name(f".{path.name}.verified")
    state = f"{checksum} {status.st_size} {status.st_mtime_ns}".encode()
    if receipt.is_file() and receipt.read_bytes() == state:
        return
    algorithm, expected = checksum.split(":")
    if pooch.file_hash(str(path), algorithm) != expected:
        raise TextCNNError(
            f"{path} is not the published file: its {algorithm} checksum should be {expected}. "
            f"Move it away, and {url} will be downloaded in its place. "
            "To use it as it is, give its path instead of a name."
        )
    if status.st_size > _SLOW_TO_HASH:
        with suppress(OSError):  # The folder may be read-only.
            receipt.write_bytes(state)
