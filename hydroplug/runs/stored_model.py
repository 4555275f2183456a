"""`model/`: every fitted state and the track record, in files from which loading runs no code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hydroplug.contracts import Candidate, Notes, RunFolderError, State
from hydroplug.learning.model import Stack
from hydroplug.learning.track_record import COLUMNS, TrackRecord
from hydroplug.recipe import Recipe
from hydroplug.runs import layout, migrations
from hydroplug.runs.state import DamagedStateError, pack, unpack


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    state: State
    """`available` data, the `reference` for judging new data, and `stacks` by forcing."""
    track_records: Mapping[str, TrackRecord]
    """By forcing. They have a file of their own, so that nothing in the state is from the test."""

    @classmethod
    def read(cls, folder: Path) -> StoredModel:
        state = _read(path := folder / layout.MODEL)
        layout.check_version(state.get("format_version"), path)
        if state["format_version"] == 1:
            return cls(folder, migrations.from_version_1(state), {})
        records = _read(folder / layout.TRACK_RECORD)
        return cls(folder, state, {name: _from_arrays(record) for name, record in records.items()})

    def write(self) -> None:
        (path := self.folder / layout.MODEL).parent.mkdir()
        path.write_bytes(pack({"format_version": layout.FORMAT_VERSION} | self.state))
        records = {name: _as_arrays(record) for name, record in self.track_records.items()}
        (self.folder / layout.TRACK_RECORD).write_bytes(pack(records))

    @property
    def hyperparameters(self) -> dict[str, dict[str, dict[int, Candidate]]]:
        """By forcing, learner and lead."""
        found: dict[str, dict[str, dict[int, Candidate]]] = {}
        for forcing, stack in self.state["stacks"].items():
            for lead, fitted in stack["leads"].items():
                for learner, model in fitted["learners"].items():
                    found.setdefault(forcing, {}).setdefault(learner, {})[int(lead)] = model[
                        "candidate"
                    ]
        return found

    def headline(self, recipe: Recipe) -> Stack:
        recipe = recipe.adapted_to(frozenset(self.state["available"]), Notes())
        forcing = recipe.forcings[0]
        state = self.state["stacks"].get(forcing.name, {"indices": {}, "leads": {}})
        learners = [entry.name for entry in recipe.learners]
        expected = (
            [index.name for index in forcing.indices],
            dict.fromkeys(map(str, recipe.leads), learners),
        )
        if expected != (
            list(state["indices"]),
            {k: list(v["learners"]) for k, v in state["leads"].items()},
        ):
            raise RunFolderError(
                f"{self.folder / layout.RECIPE} names other forcings, learners or leads than its"
                " model has. Undo the edit, or run the recipe again."
            )
        return Stack(recipe, forcing, state)


def _read(path: Path) -> State:
    try:
        return unpack(path.read_bytes())
    except (OSError, DamagedStateError) as error:
        raise RunFolderError(
            f"{path} is missing or damaged ({error}). Copy the run folder again, or rerun it."
        ) from error


def _as_arrays(record: TrackRecord) -> State:
    return {
        str(lead): {"issues": rows.index.to_numpy(), "values": rows.to_numpy()}
        for lead, rows in record.items()
    }


def _from_arrays(stored: State) -> TrackRecord:
    return {
        int(lead): pd.DataFrame(rows["values"], rows["issues"], COLUMNS)
        for lead, rows in stored.items()
    }
