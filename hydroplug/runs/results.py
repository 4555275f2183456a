"""What an experiment found, as it is handed over to be written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hydroplug.contracts import Cases, Diagnostic, Notes, Space, State
from hydroplug.data.basin import Basin
from hydroplug.learning.features import Features
from hydroplug.learning.track_record import TrackRecord
from hydroplug.recipe import Recipe


@dataclass(frozen=True)
class SearchRecord:
    forcing: str
    model: str
    lead_hours: int
    space: Space
    result: State
    """As `Tuning` returns it."""


@dataclass(frozen=True)
class Results:
    folder: Path
    """Where the run will finally be."""
    recipe: Recipe
    input_checksums: Mapping[str, str]
    basin: Basin
    cases: Cases
    features: Mapping[str, Features]
    """By forcing."""
    validation: pd.DataFrame
    predictions: pd.DataFrame | None
    searches: Sequence[SearchRecord]
    diagnostics: Sequence[Diagnostic]
    model: State
    track_records: Mapping[str, TrackRecord]
    """By forcing, of the test period."""
    rows: Sequence[State]
    """How many days each period and lead used and dropped."""
    notes: Notes
    timings: Mapping[str, float]
