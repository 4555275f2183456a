import bz2
import subprocess
import sys

import eccodes
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hydroplug.contracts import DataError
from tests.grib_files import SMALL, LatLon, ecmwf, grib2

HERE = {"point": (30.5, 110.5)}
NAN = float("nan")
ROUNDING_PACKINGS = [
    f"grid_{name}"
    for name in ("simple", "ccsds", "complex", "complex_spatial_differencing", "jpeg")
]


def days(found):
    return np.datetime_as_string(found.values, "D").tolist()


def test_metres_and_millimetres_in_one_run(rain):
    in_mm = grib2(12, (0, 48), member=0)
    assert rain(ecmwf(5, 24), in_mm) == pytest.approx([5, 7], abs=1e-3)


@pytest.mark.parametrize("centre", ["cwao", "lfpw", "rjtd"])
def test_the_wmo_code_is_rain_whatever_the_centre(rain, centre):
    assert rain(grib2(3, (0, 24), centre=centre)) == [3]


def test_a_mean_rate_is_summed_over_its_window_unless_there_is_a_total(rain):
    rate = grib2(2 / 3600, (0, 24), parameterNumber=7, typeOfStatisticalProcessing=0)
    assert rain(rate) == pytest.approx([48])
    assert rain(rate, grib2(5, (0, 24))) == [5]


def test_a_rate_at_an_instant_is_refused(rain):
    with pytest.raises(DataError, match="prate over no length of time"):
        rain(*(grib2(1e-4, step, parameterNumber=7) for step in (0, 12, 24)))


def test_steps_in_minutes(rain):
    minutes = {"indicatorOfUnitForTimeRange": 0}
    quarter_past = grib2(9, (0, 24), **minutes, lengthOfTimeRange=1455)
    assert rain(grib2(4, (0, 24), **minutes, lengthOfTimeRange=1440), quarter_past) == [4]


@settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 4)), min_size=1, max_size=6))
def test_a_day_is_given_exactly_when_the_windows_determine_it(rain, picks):
    """The oracle is linear algebra: a day is determined if it lies in the windows' span."""
    half_days = np.array([1.0, 2, 4, 8])
    windows = [(a, b) for a, b in picks if a < b] or [(0, 1)]
    rows = [[a <= half < b for half in range(4)] for a, b in windows]
    rank = np.linalg.matrix_rank
    expected = [
        half_days @ day
        if rank(np.array([*rows, day], float)) == rank(np.array(rows, float))
        else NAN
        for day in ([1, 1, 0, 0], [0, 0, 1, 1])
    ]
    messages = [grib2(half_days[a:b].sum(), (12 * a, 12 * b)) for a, b in windows]
    if np.isnan(expected).all():
        with pytest.raises(DataError, match="no whole day"):
            rain(*messages)
    else:
        assert [*rain(*messages), NAN][:2] == pytest.approx(expected, nan_ok=True)


def test_packing_noise_is_dry_and_impossible_totals_are_missing(rain, notes):
    found = rain(*(ecmwf(mm, 24 * day) for day, mm in enumerate([10, 9.6, 2, 2502, 2503], 1)))
    assert found == pytest.approx([10, 0, NAN, NAN, 1], abs=0.01, nan_ok=True)
    assert "forecast.grib: 2 daily totals are impossible" in notes.warnings[0]


def test_a_wrong_unit_is_refused_rather_than_trimmed(rain):
    with pytest.raises(DataError, match="Check `unit`"):
        rain(*(ecmwf(1000 * mm, 24, member) for member, mm in enumerate([1, 3, 4, 8, 20])))


def test_buckets_labelled_as_totals_are_refused_until_declared(rain):
    amounts = [9, 1, 8, 2, 7, 0, 6, 3]
    messages = [ecmwf(mm, 24 * day) for day, mm in enumerate(amounts, 1)]
    with pytest.raises(DataError, match="often falls"):
        rain(*messages)
    assert rain(*messages, accumulation="per_step") == pytest.approx(amounts, abs=1e-3)


def test_a_difference_is_missing_where_the_mask_moved(rain):
    field = SMALL.field(lambda lat, lon: lon - 100)
    holed = np.where(field == 10, NAN, field)
    found = rain(
        grib2(field, (0, 24)),
        grib2(holed, (0, 48)),
        grib2(holed + 2, (0, 72)),
        box=(30, 31, 110, 111),
    )
    assert found == pytest.approx([10.5, NAN, 2], abs=1e-3, nan_ok=True)


def test_members_in_any_order_and_any_files(read, write, tmp_path):
    write(ecmwf(10, 24, 10), ecmwf(4, 48, 2), name="a.grib")
    write(ecmwf(1, 24), ecmwf(2, 24, 2), name="no_suffix")
    write(ecmwf(99, 24, marsType="em"), ecmwf(99, 24, marsType="es"), name="mean.grib")
    write(ecmwf(77, 24, marsType="fc", marsStream="oper"), ecmwf(5, 24, paramId=143), name="z.grb")
    (tmp_path / "README.txt").write_text("GRIB files")
    (tmp_path / "a.grib.5b7b6.idx").write_bytes(b"GRIB\0\0\0\1")
    found = read(tmp_path, **HERE)["precipitation"].squeeze(["issue", "area"])
    assert found["member"].values.tolist() == ["control", "2", "10"]
    np.testing.assert_allclose(found, [[1, 2, 10], [NAN, 2, NAN]], atol=1e-3)


@pytest.mark.parametrize(("day", "members"), [(20200501, ["1"]), (20260601, ["control", "1"])])
def test_the_deterministic_run_is_the_control_only_since_ecmwf_made_it_so(
    read, write, day, members
):
    path = write(ecmwf(1, 24, 1, day), ecmwf(2, 24, 0, day, marsType="fc", marsStream="oper"))
    assert read(path, **HERE)["member"].values.tolist() == members


def test_statistics_are_never_members(read, write):
    mean = grib2(3, (0, 24), template=12, derivedForecast=0, typeOfProcessedData=4)
    spread = grib2(1, (0, 24), template=12, derivedForecast=2)
    others = [grib2(50, (0, 24), template=template) for template in (9, 10)]
    found = read(write(spread, *others, mean), **HERE)["precipitation"]
    assert (found["member"].item(), found.item()) == ("mean", 3)


def test_paired_perturbations_stay_apart(read, write):
    path = write(grib2(1, (0, 24), 1), grib2(2, (0, 24), 1, typeOfEnsembleForecast=2))
    assert read(path, **HERE)["member"].values.tolist() == ["-1", "1"]


@pytest.mark.parametrize(
    "message",
    [lambda mm, **keys: ecmwf(mm, 24, **keys), lambda mm, **keys: grib2(mm, (0, 24), 0, **keys)],
    ids=["grib1", "grib2"],
)
def test_two_model_versions_of_one_start_stay_apart(read, write, message):
    old, new = (message(mm, day=20050501, version=v) for mm, v in ((1, 20190501), (2, 20200501)))
    found = read(write(new, old, message(7)), "reforecast", **HERE)
    assert days(found["issue"]) == ["2005-05-01"] * 2
    assert days(found["version"]) == ["2019-05-01", "2020-05-01"]
    assert found["precipitation"].values.ravel() == pytest.approx([1, 2], abs=1e-3)
    assert days(read(write(new, old, message(7)), **HERE)["issue"]) == ["2020-05-01"]
    with pytest.raises(DataError, match="several model versions"):
        read(write(new, old), **HERE)


@pytest.mark.parametrize(
    ("run_hour", "day_start_hour", "issue", "first_step"),
    [(0, 0, "01", 0), (0, 6, "01", 6), (12, 0, "02", 12), (12, 12, "01", 0), (0, -6, "02", 18)],
)
def test_a_run_serves_only_days_that_begin_after_it(
    read, write, run_hour, day_start_hour, issue, first_step
):
    def total(step, hour):
        return step**2 / 10 * (1 + hour)

    path = write(*(ecmwf(total(s, h), s, hour=h) for h in (0, 12) for s in range(0, 43, 6)))
    found = read(path, run_hour=run_hour, day_start_hour=day_start_hour, **HERE)
    assert days(found["issue"]) == [f"2020-05-{issue}"]
    expected = total(first_step + 24, run_hour) - total(first_step, run_hour)
    assert found["precipitation"].sel(lead=24).item() == pytest.approx(expected, abs=0.01)


def test_repeats_must_agree(read, write, tmp_path):
    field = SMALL.field(lambda lat, lon: lat * lon / 77)
    write(ecmwf(field, 24), name="a.grib")
    write(ecmwf(field, 24, bitsPerValue=6), name="b.grib")
    assert read(tmp_path, **HERE)["precipitation"].item() == pytest.approx(field[1, 1], abs=1e-3)
    write(grib2(field + 1, (0, 24), 0), name="b.grib")
    with pytest.raises(DataError, match=r"disagree: .*a\.grib and .*b\.grib"):
        read(tmp_path, **HERE)
    chosen = read(tmp_path, grib_keys={"centre": "kwbc"}, **HERE)
    assert chosen["precipitation"].item() == pytest.approx(field[1, 1] + 1, abs=1e-3)


@pytest.mark.parametrize("packing", ROUNDING_PACKINGS)
def test_a_repeat_may_differ_by_its_packing_and_no_more(rain, packing):
    field = np.linspace(0, 11, 12)
    coarse = grib2(field, (0, 24), packingType=packing, bitsPerValue=4)
    assert rain(grib2(field + 0.4, (0, 24)), coarse) == pytest.approx([5], abs=0.5)
    with pytest.raises(DataError, match="disagree"):
        rain(grib2(field + 0.6, (0, 24)), coarse)


@pytest.mark.parametrize(
    ("packing", "field"),
    [*((packing, 3) for packing in ROUNDING_PACKINGS), ("grid_ieee", np.arange(12))],
)
def test_a_repeat_of_an_exact_field_may_not_differ(rain, packing, field):
    with pytest.raises(DataError, match="disagree"):
        rain(grib2(field + 0.1, (0, 24)), grib2(field, (0, 24), packingType=packing))


@pytest.mark.parametrize("message", [ecmwf(1, 24), grib2(1, (0, 24))], ids=["1", "2"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda m: m + m[:-9],
        lambda m: m + m[:2],
        lambda m: m + m[:6],
        lambda m: m[:-9] + m,
        lambda m: m + b"XXXX" + m[4:] + m,
        lambda m: m + m[:-4] + b"XXXX",
        lambda m: b"",
        lambda m: b"<html>Not found</html>",
    ],
    ids=["cut", "cut in name", "cut in length", "cut within", "head", "tail", "empty", "page"],
)
def test_a_damaged_file_is_named(read, write, tmp_path, message, damage):
    write(message, name="good.grib")
    write(damage(message), name="bad.grib")
    with pytest.raises(DataError, match=r"bad\.grib.*download it again"):
        read(tmp_path, **HERE)


def test_bulletin_headers_padding_and_compression(read, write):
    bulletin = b"\x01\r\r\n123\r\r\nHEXA50 KWBC 010000\r\r\n%b\r\r\n\x03\0\0"
    content = bulletin % grib2(1, (0, 24)) + bulletin % grib2(3, (0, 48))
    for path in write(content), write(bz2.compress(content), name="icon.grib2.bz2"):
        assert read(path, **HERE)["precipitation"].values.ravel().tolist() == [1, 2]


def test_several_fields_in_one_message(read, tmp_path):
    joined = eccodes.codes_grib_multi_new()
    for message in grib2(1, (0, 24)), grib2(3, (0, 48)):
        eccodes.codes_grib_multi_append(eccodes.codes_new_from_message(message), 4, joined)
    with (tmp_path / "jma.bin").open("wb", buffering=0) as file:
        eccodes.codes_grib_multi_write(joined, file)
    with (tmp_path / "jma.bin").open("ab") as file:
        file.write(grib2(6, (0, 72)))
    assert read(tmp_path, **HERE)["precipitation"].values.ravel().tolist() == [1, 2, 3]


def test_temperature_is_the_days_mean(read, write):
    def kelvin(step):
        celsius = 10 + step / 4 + 5 * np.sin(step * np.pi / 12)
        return ecmwf(1000 * (273.15 + celsius), step, paramId=167)

    rain = [ecmwf(1, 24), ecmwf(2, 48)]
    found = read(write(*rain, *map(kelvin, (0, 6, 12, 18, 24, 48))), **HERE)["temperature"]
    assert found.values.ravel() == pytest.approx([13, NAN], abs=1e-3, nan_ok=True)
    assert "temperature" not in read(write(*rain, *map(kelvin, (0, 24, 48))), **HERE)


def test_a_reanalysis_of_short_forecasts_is_weather(read, write):
    starts = [(20200430, 18), (20200501, 6), (20200501, 18)]
    path = write(
        *(
            grib2(12 * run + h, (h, h + 1), None, *start)
            for run, start in enumerate(starts)
            for h in range(12)
        )
    )
    found = read(path, "weather", **HERE)
    assert days(found["date"]) == ["2020-05-01"]
    assert found["precipitation"].item() == sum(range(6, 30))


def test_overlapping_forecasts_are_not_weather(read, write):
    path = write(ecmwf(1, 48), ecmwf(1, 48, day=20200502))
    with pytest.raises(DataError, match="overlap"):
        read(path, "weather", **HERE)


def test_the_grid_is_named_by_its_spacing_and_a_change_is_told(read, write, notes):
    wider = LatLon((32, 31.5, 31, 30.5), (109.5, 110, 110.5))
    assert (
        read(write(ecmwf(1, 24), ecmwf(1, 24, 1, grid=wider)), **HERE).grid == "0.5 x 0.5 degrees"
    )
    assert not notes.warnings
    read(write(ecmwf(1, 24), ecmwf(1, 24, 1, grid=LatLon((31, 30), (110, 111)))), **HERE)
    assert "different grids" in notes.warnings[0]


def test_eccodes_shares_a_process_with_netcdf_and_arrow(write):
    """Each ships its own copies of C libraries, which have clashed on loading and on exit."""
    code = (
        f"import hydroplug; hydroplug.read_forecast({str(write(ecmwf(1, 24)))!r}, point=[30, 110])"
    )
    subprocess.run([sys.executable, "-c", f"{code}; import netCDF4, pyarrow.parquet"], check=True)


@pytest.mark.parametrize("packing", [*ROUNDING_PACKINGS, "grid_ieee"])
def test_days_that_share_their_headers_keep_their_own_dates_and_values(read, write, packing):
    amounts = np.random.default_rng(0).gamma(0.5, 9, (3, 2, 2, 12))
    path = write(
        *(
            grib2(
                amounts[day, lead, n],
                (24 * lead, 24 * lead + 24),
                n,
                20200501 + day,
                packingType=packing,
            )
            for day, lead, n in np.ndindex(3, 2, 2)
        )
    )
    found = read(path, box=(30, 31, 110, 111.5), cells=True)["precipitation"]
    assert days(found["issue"]) == ["2020-05-01", "2020-05-02", "2020-05-03"]
    np.testing.assert_allclose(found, amounts, atol=0.002)


@pytest.mark.parametrize("grid", [LatLon((1, 0), (0, 1)), LatLon((31, 30), (110, 111))])
def test_temperature_on_another_grid_changes_nothing(rain, grid):
    temperature = ecmwf(280_000, 24, paramId=167, grid=grid)
    found = rain(temperature, ecmwf(3, 24), box=(30, 30, 110, 111), cells=True)
    assert found == [3, 3, 3]


def test_a_total_at_an_instant_is_since_the_start_only_by_ecmwfs_convention(rain):
    assert rain(*(ecmwf(mm, 24 * mm, centre="edzw", subCentre=98) for mm in (1, 2))) == [1, 1]
    with pytest.raises(DataError, match="Set `accumulation`"):
        rain(grib2(1, 24), grib2(2, 48))


def test_a_failed_download_is_known_by_nceps_name(read, write, tmp_path):
    write(grib2(1, (0, 24)), name="gfs.t00z.pgrb2.0p25.f024")
    write(b"", name="gfs.t00z.pgrb2.0p25.f048")
    with pytest.raises(DataError, match="f048 is empty"):
        read(tmp_path, **HERE)


def test_a_date_that_cannot_be_is_damage(rain):
    with pytest.raises(DataError, match="dated 6420-05-01"):
        rain(ecmwf(1, 24), ecmwf(1, 24, day=64200501))
