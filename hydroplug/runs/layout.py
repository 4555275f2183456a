"""The names in a run folder, and the version of its format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from hydroplug.contracts import RunFolderError

FORMAT_VERSION = 2

INFO = "run.json"
"""Written last: a folder that has it is a finished run."""
RECIPE = "recipe.yaml"
MODEL = "model/state.zip"
TRACK_RECORD = "model/track_record.zip"
FEATURES = "features.nc"
REPORT = "report.html"
DIAGNOSTICS = "diagnostics"
TABLES_GIVEN_IN_MEMORY = "tables"
WORK = ".unfinished"

TABLES = (
    "predictions",
    "metrics",
    "validation",
    "validation_predictions",
    "hyperparameters",
    "search",
    "observations",
    "thresholds",
    "volumes",
)
RESULTS = (
    INFO,
    RECIPE,
    FEATURES,
    REPORT,
    MODEL,
    TRACK_RECORD,
    *(f"{table}.csv" for table in TABLES),
)
"""The files at fixed names that a run may write."""


def check_version(version: object, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise RunFolderError(f"{path} is damaged: it has no format version. Copy it again.")
    if version > FORMAT_VERSION:
        raise RunFolderError(
            f"{path} has format version {version}, from a newer hydroplug; this one reads up to"
            f" {FORMAT_VERSION}. Upgrade hydroplug."
        )


def safe_name(name: str) -> str:
    """A user's name for something, as one harmless part of a path."""
    return re.sub(r"[^\w.+ -]", "_", name).strip(". ")[:80] or "_"


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the final name only once it is complete.

    A link's target is what gets replaced, and a device or a pipe is written directly.
    """
    if path.exists() and not path.is_file():
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex[:8]}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
