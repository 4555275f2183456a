import io
import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import hydroplug
from hydroplug.contracts import PluginError, RunFolderError
from hydroplug.runs.state import DamagedStateError, pack, unpack
from hydroplug.runs.tables import read_csv, to_csv, write_csv
from tests import toy_river

LOCAL_LEARNER = """
from pathlib import Path
from sklearn.ensemble import ExtraTreesRegressor
from hydroplug.contracts import EstimatorLearner

Path(__file__).with_name("imported").touch()

class Mine(EstimatorLearner):
    name = "mine"
    def regressor(self, candidate, seed):
        return ExtraTreesRegressor(3, random_state=seed)
"""

leaves = st.one_of(
    st.none(),
    st.integers(),
    st.floats(),
    st.text(),
    st.binary(),
    arrays.arrays(arrays.floating_dtypes() | arrays.datetime64_dtypes(), arrays.array_shapes()),
)
keys = st.text(max_size=3) | st.sampled_from(["array", "bytes", "map"])
trees = st.recursive(
    leaves, lambda t: st.lists(t, max_size=3) | st.dictionaries(keys, t, max_size=3), max_leaves=6
)


@given(trees)
def test_state_comes_back_as_it_was(tree):
    np.testing.assert_equal(unpack(pack({"tree": tree})), {"tree": tree})


@pytest.mark.parametrize("value", [object(), np.array([object()]), {1: 2}])
def test_state_that_would_need_pickle_is_refused(value):
    with pytest.raises(PluginError, match=r"at state\.fitted"):
        pack({"fitted": value})


def test_a_pickled_array_in_a_stored_model_is_not_loaded():
    np.save(pickled := io.BytesIO(), np.array([print], dtype=object))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("state.json", json.dumps({"map": {"x": {"array": "0.npy"}}}))
        archive.writestr("0.npy", pickled.getvalue())
    with pytest.raises(DamagedStateError, match="pickle"):
        unpack(content.getvalue())


@pytest.mark.parametrize("name", ["=1+1", "@cmd", "-x", "'quoted", "NA", "007", "隔河岩", "a,b"])
def test_users_text_stays_text_in_a_spreadsheet_and_comes_back(tmp_path, name):
    table = pd.DataFrame({"model": [name], "value": [-1.5]})
    cell = to_csv(table).splitlines()[1]
    assert cell[0] not in "=@-"
    assert cell.endswith(",-1.5")
    write_csv(table, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "table.csv"), table)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return toy_river.run(toy_river.write(tmp_path_factory.mktemp("toy"), leads=[24])).folder


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (
            "run.json",
            lambda text: text.replace(b'"format_version": ', b'"format_version": 99'),
            "Upgrade",
        ),
        ("run.json", lambda text: text[:50], "damaged"),
        ("model/state.zip", lambda content: content[:-100], "damaged"),
        ("model/state.zip", flip_a_byte, "damaged"),
        ("model/track_record.zip", lambda content: content[:-100], "damaged"),
        ("recipe.yaml", lambda text: text.replace(b"name: ridge", b"name: other"), "Undo the edit"),
    ],
)
def test_a_newer_or_damaged_folder_gets_a_clear_message(stored, tmp_path, file, change, message):
    folder = shutil.copytree(stored, tmp_path / "copy")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(RunFolderError, match=message):
        hydroplug.open_run(folder).forecast("2005-06-01")


def test_a_colleagues_code_is_imported_only_with_consent(tmp_path):
    (tmp_path / "colleague.py").write_text(LOCAL_LEARNER)
    run = toy_river.run(
        toy_river.write(tmp_path, plugins=["colleague.py"], learners=["mine"], leads=[24])
    )
    (tmp_path / "imported").unlink()

    refused = toy_river.cli("forecast", run.folder, "--issue-date", "2005-06-01")
    assert (refused.returncode, "--trust" in refused.stderr) == (2, True)
    assert not (tmp_path / "imported").exists()

    trusted = toy_river.cli("forecast", run.folder, "--issue-date", "2005-06-01", "--trust")
    assert trusted.returncode == 0, trusted.stderr
    expected = run.predictions.set_index(["model", "issue_date"]).loc["stack"].loc[["2005-06-01"]]
    assert pd.read_csv(io.StringIO(trusted.stdout))["forecast_m3s"].item() == pytest.approx(
        expected["forecast_m3s"].item()
    )


def test_a_class_named_in_the_recipe_needs_consent_too(tmp_path):
    learner = {"plugin": "sklearn", "estimator": "sklearn.linear_model.LinearRegression"}
    run = toy_river.run(toy_river.write(tmp_path, learners=[learner], leads=[24]))
    with pytest.raises(RunFolderError, match="--trust"):
        hydroplug.open_run(run.folder).forecast("2005-06-01")
    assert len(hydroplug.open_run(run.folder, trust=True).forecast("2005-06-01")) == 1
