"""Writes real GRIB with ecCodes, laid out as ECMWF and NCEP lay out theirs."""

from dataclasses import dataclass

import eccodes
import numpy as np


@dataclass(frozen=True)
class LatLon:
    """A regular grid, with its axes in the order in which the file stores them."""

    lats: tuple = (31.0, 30.5, 30.0)
    lons: tuple = (110.0, 110.5, 111.0, 111.5)

    @property
    def keys(self):
        lats, lons = self.lats, self.lons
        return {
            "Ni": len(lons),
            "Nj": len(lats),
            "jScansPositively": int(lats[1] > lats[0]),
            "iScansNegatively": int(lons[1] < lons[0]),
            "latitudeOfFirstGridPointInDegrees": float(lats[0]),
            "latitudeOfLastGridPointInDegrees": float(lats[-1]),
            "longitudeOfFirstGridPointInDegrees": float(lons[0] % 360),
            "longitudeOfLastGridPointInDegrees": float(lons[-1] % 360),
            "iDirectionIncrementInDegrees": float(abs(lons[1] - lons[0])),
            "jDirectionIncrementInDegrees": float(abs(lats[1] - lats[0])),
        }

    def field(self, function):
        return function(*np.meshgrid(self.lats, self.lons, indexing="ij"))


SMALL = LatLon()


def _set(handle, keys):
    for key, value in keys.items():
        eccodes.codes_set(handle, key, value)


def _finished(handle, values):
    count = eccodes.codes_get(handle, "numberOfDataPoints")
    values = np.broadcast_to(np.ravel(values), count).astype(float)
    if np.isnan(values).any():
        _set(handle, {"bitmapPresent": 1, "missingValue": 1e20})
    eccodes.codes_set_values(handle, np.nan_to_num(values, nan=1e20))
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return message


def _sample(name, grid):
    handle = eccodes.codes_grib_new_from_samples(name)
    if grid:
        _set(handle, grid.keys)
        eccodes.codes_set_values(handle, np.zeros(len(grid.lats) * len(grid.lons)))
    return handle


def ecmwf(mm, step, member=0, day=20200501, hour=0, version=None, grid=SMALL, **keys):
    """GRIB 1 as MARS gives it: metres since the start, labelled as an instant."""
    handle = _sample("regular_ll_sfc_grib1", grid)
    _set(handle, {"setLocalDefinition": 1, "localDefinitionNumber": 30 if version else 1})
    if version:
        _set(handle, {"referenceDate": version})
    _set(
        handle,
        {
            "marsClass": "od",
            "marsStream": "enfh" if version else "enfo",
            "marsType": "pf" if member else "cf",
            "number": member,
            "numberOfForecastsInEnsemble": 11 if version else 51,
            "paramId": 228,
            "dataDate": day,
            "dataTime": 100 * hour,
            "step": step,
            "bitsPerValue": 16,
        }
        | keys,
    )
    return _finished(handle, np.asarray(mm) / 1000)


def grib2(
    values,
    window,
    member=None,
    day=20200501,
    hour=0,
    version=None,
    grid=SMALL,
    sample="regular_ll_sfc_grib2",
    **keys,
):
    """GRIB 2 in kg m-2 over a (begin, end) window of hours, or at an instant."""
    handle = _sample(sample, grid)
    is_window = isinstance(window, tuple)
    template = 61 if version else (8 if is_window else 0)
    template += 0 if member is None or version else (3 if is_window else 1)
    header = {
        "deleteLocalDefinition": 1,
        "centre": "kwbc",
        "tablesVersion": 21,
        "typeOfProcessedData": 1 if member is None else (4 if member else 3),
        "dataDate": day,
        "dataTime": 100 * hour,
        "productDefinitionTemplateNumber": keys.pop("template", template),
        "typeOfFirstFixedSurface": 1,
        "parameterCategory": 1,
        "parameterNumber": 8,
    }
    if is_window:
        header |= {"typeOfStatisticalProcessing": 1, "stepRange": "{}-{}".format(*window)}
    else:
        header["forecastTime"] = window
    if member is not None:
        header |= {"number": member, "typeOfEnsembleForecast": 3 if member else 1}
    if version:
        header["modelVersionDate"] = version
    _set(handle, header)
    # A change of packing resets the precision, so it comes first.
    packing = {"packingType": keys.pop("packingType", "grid_simple")}
    _set(handle, packing | {"bitsPerValue": 16} | keys)
    return _finished(handle, values)


def grib1(mm, **keys):
    """GRIB 1 by the WMO's tables: kg m-2 over the first 24 hours."""
    handle = _sample("regular_ll_sfc_grib1", SMALL)
    header = {
        "deleteLocalDefinition": 1,
        "centre": "kwbc",
        "table2Version": 2,
        "indicatorOfParameter": 61,
        "dataDate": 20200501,
        "dataTime": 0,
        "timeRangeIndicator": 4,
        "P2": 24,
    }
    _set(handle, header | keys)
    return _finished(handle, mm)


def ncep_ensemble(mm, kind, number, content=1):
    """GRIB 1 with octets 41 to 45 of NCEP's Office Note 388, appendix C."""
    message = bytearray(grib1(mm, subCentre=2))
    end = 8 + int.from_bytes(message[8:11])
    section = message[11:end].ljust(37, b"\0") + bytes([1, kind, number, content, 255])
    message[8:end] = (45).to_bytes(3) + section
    message[4:7] = len(message).to_bytes(3)
    return bytes(message)


def edited(message, **keys):
    handle = eccodes.codes_new_from_message(message)
    for key, value in keys.items():
        setter = eccodes.codes_set_array if isinstance(value, list) else eccodes.codes_set
        setter(handle, key, value)
    return eccodes.codes_get_message(handle)


def write_ensemble(path, totals, steps, day, grid=SMALL, version=None):
    """Adds a run to a file, from totals in mm (step, member, node) with the control first."""
    kinds = [ecmwf(0, 0, member, day, version=version, grid=grid) for member in (0, 1)]
    handles = list(map(eccodes.codes_new_from_message, kinds))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        for step, members in zip(steps, totals, strict=True):
            for member, mm in enumerate(members):
                handle = handles[member > 0]
                _set(handle, {"number": member, "P1": int(step), "bitsPerValue": 16})
                eccodes.codes_set_values(handle, mm / 1000)
                file.write(eccodes.codes_get_message(handle))
    for handle in handles:
        eccodes.codes_release(handle)


def write_stand_in(folder, ensemble, version_year=None):
    """Part of the synthetic Geheyan stand-in, in a file per run or per model version."""
    grid = LatLon((30.75, 30.5, 30.25), (110.25, 110.5, 110.75, 111.0))
    totals = ensemble["precipitation"].cumsum("lead")
    for issue, run in zip(ensemble.indexes["issue"], totals.values, strict=True):
        day = int(f"{issue:%Y%m%d}")
        version = version_year and int(f"{version_year}{issue:%m%d}")
        write_ensemble(folder / f"{version or day}.grib", run, totals["lead"], day, grid, version)
