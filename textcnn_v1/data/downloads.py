"""Files that are downloaded once, checked, and kept in a cache folder."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn_v1.errors import TextCNNError, cause_of

if TYPE_CHECKING:
    from requests import RequestException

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
            f"Cannot use {path}: {cause_of(error)}. Set {CACHE_VARIABLE} to another folder."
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
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            file, new = Path(folder, path.name), Path(folder, ".new")
            pooch.retrieve(url, checksum, fname=file.name, path=folder)
            new.touch()  # pooch's files are private. A shared cache needs the mode of any new file.
            shutil.copymode(new, file)
            file.replace(path)
    except RequestException as error:
        cause = _cause(error)
        raise TextCNNError(f"Could not download {path.name} ({cause}). {advice}") from error
    except ValueError as error:
        raise TextCNNError(
            f"The download of {path.name} had the wrong checksum and was discarded. {advice}"
        ) from error


def _cause(error: RequestException) -> str:
    from requests import exceptions

    if error.response is not None:
        return f"HTTP {error.response.status_code}"
    causes = {
        exceptions.ProxyError: "the proxy failed; check https_proxy and http_proxy",
        exceptions.SSLError: "the secure connection failed; check the certificates",
        exceptions.ChunkedEncodingError: "the transfer was cut short; try again",
        exceptions.Timeout: "the server did not answer in time",
    }
    for kind, cause in causes.items():
        if isinstance(error, kind):
            return cause
    if isinstance(error, exceptions.ConnectionError):
        # One that was never made has a request; one that broke off later has none, or was aborted.
        made = error.request is None or "aborted" in str(error)
        return causes[exceptions.ChunkedEncodingError] if made else "no connection"
    return cause_of(error)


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
