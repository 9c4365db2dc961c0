"""Whatever a user calls a run, as a `StoredModel`."""

import logging
from pathlib import Path

from textcnn_v1.files import unreadable
from textcnn_v1.legacy.opening import open_legacy
from textcnn_v1.legacy.vocabularies import Hints
from textcnn_v1.storage.run_folder import find_run
from textcnn_v1.storage.stored import StoredModel

log = logging.getLogger(__name__)

NO_HINTS = Hints()


def open_model(path: Path, hints: Hints = NO_HINTS) -> StoredModel:
    """Hints are for legacy runs. A run of ours has its own vocabulary and labels."""
    try:
        if found := find_run(path):
            run, step = found
            if hints != NO_HINTS:
                log.warning(f"{run.path} has its own vocabulary and labels, and those are used.")
            return run.load(step)
        return open_legacy(path, hints)
    except OSError as error:
        raise unreadable(error.filename or path, error) from None
