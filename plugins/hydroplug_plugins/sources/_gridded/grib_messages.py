"""A GRIB file's messages, and their grids and values, from cfgrib and ecCodes."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cfgrib
import eccodes
import numpy as np

from hydroplug.contracts import DataError, Floats
from hydroplug_plugins.sources._gridded.areas import Area
from hydroplug_plugins.sources._gridded.fields import Integers
from hydroplug_plugins.sources._gridded.grids import Grid
from hydroplug_plugins.sources._gridded.sampling import MOST_NODES, Sampler, place

_GAP_BYTES = 65_536
_END_MARK = b"7777"
_LOCAL_TEMPLATES = range(32_768, 65_535)
_WIDTH_KEYS = ("bitsPerValue", "referenceForGroupWidths", "numberOfBitsUsedForTheGroupWidths")
"""In complex packing, the first counts only the bits of each group's lowest value."""


def message_spans(path: Path) -> list[tuple[int, int]]:
    """Each message's offset and size, in a file that is whole.

    ecCodes skips a message whose first bytes are damaged, so what lies between is checked too.
    """
    damaged = "it is truncated or damaged{}. Delete it and download it again."
    # Counting fails while this process-wide switch is on, as other libraries may have left it.
    eccodes.codes_grib_multi_support_off()
    try:
        spans = list(eccodes.codes_extract_offsets_sizes(str(path), eccodes.CODES_PRODUCT_GRIB))
    except eccodes.GribInternalError as error:
        raise DataError(damaged.format(f" ({error})")) from error
    ends = [0, *(offset + size for offset, size in spans)]
    starts = [*(offset for offset, _ in spans), path.stat().st_size]
    with path.open("rb") as file:
        for end, start in zip(ends, starts, strict=True):
            if start > end:
                file.seek(max(end, start - _GAP_BYTES))
                gap = file.read(start - file.tell()).rstrip(b"\0\x03\r\n")
                if gap.endswith(_END_MARK) or (gap and b"GRIB".startswith(gap[:4])):
                    raise DataError(damaged.format(f" after byte {end}"))
    return spans


def unknown_template(message: cfgrib.Message) -> int | None:
    """The number of a centre's own product template at which ecCodes has stopped parsing."""
    handle, key = message.codes_id, "productDefinitionTemplateNumber"
    if eccodes.codes_is_defined(handle, "offsetSection7") or not eccodes.codes_is_defined(
        handle, key
    ):
        return None
    number: int = eccodes.codes_get_long(handle, key)
    return number if number in _LOCAL_TEMPLATES else None


def has_one_field(message: cfgrib.Message, size: int) -> bool:
    handle, get = message.codes_id, eccodes.codes_get_long
    if get(handle, "edition") == 1:
        return True
    return bool(
        get(handle, "offsetSection7") + get(handle, "section7Length") + len(_END_MARK) >= size
    )


def fields_at(path: Path, offset: int) -> Iterator[cfgrib.Message]:
    """The fields of a message that has several, as JMA's and some of NCEP's do."""
    with path.open("rb") as file:
        file.seek(offset)
        try:
            with cfgrib.messages.multi_enabled(file):
                while (message := cfgrib.Message.from_file(file))["offset"] == offset:
                    yield message
        except EOFError:
            return
        finally:
            eccodes.codes_grib_multi_support_reset_file(file)
            eccodes.codes_grib_multi_support_off()


def values_at(message: cfgrib.Message, nodes: Integers) -> Floats:
    values = eccodes.codes_get_values(message.codes_id)[nodes]
    return np.where(values >= cfgrib.messages.MISSING_VAUE_INDICATOR, np.nan, values)


def packing_error(message: cfgrib.Message) -> float:
    """A constant field is exact, whatever its scale. ecCodes has a figure for few packings."""
    handle, has, get = message.codes_id, eccodes.codes_is_defined, eccodes.codes_get_long
    if not any(has(handle, key) and get(handle, key) for key in _WIDTH_KEYS):
        return 0.0
    if eccodes.codes_get_string(handle, "packingType") == "grid_ieee":
        return 0.0
    if has(handle, "packingError"):
        return float(eccodes.codes_get_double(handle, "packingError"))
    step = 2.0 ** get(handle, "binaryScaleFactor") / 10.0 ** get(handle, "decimalScaleFactor")
    return float(step / 2)


def _grid(message: cfgrib.Message) -> Grid:
    kind = message["gridType"]
    if message["numberOfDataPoints"] > MOST_NODES:
        raise DataError(f"its grid has over {MOST_NODES:,} nodes. Cut out your region first.")
    is_projected = not kind.endswith(("_ll", "_gg"))
    scanning = [message.get(key) for key in ("iScansNegatively", "jScansPositively")]
    by_column = message.get("jPointsAreConsecutive")
    # ecCodes lays a projection out from the south-west, wherever the values start.
    is_misplaced = is_projected and (scanning != [0, 1] or by_column)
    if is_misplaced or not eccodes.codes_is_defined(message.codes_id, "latitudes"):
        raise DataError(
            f"the places of the nodes of its '{kind}' grid can't be worked out. Regrid it to"
            " latitude and longitude, for example with `cdo remapcon`."
        )
    lat, lon = (np.array(message[key], float, ndmin=1) for key in ("latitudes", "longitudes"))
    shape = message.get("Ny"), message.get("Nx")
    if kind.startswith("reduced") or None in shape:
        return Grid(lat, lon)
    lat, lon = (axis.reshape(shape[::-1] if by_column else shape) for axis in (lat, lon))
    return Grid(lat, lon)


def sampler_for(message: cfgrib.Message, areas: Sequence[Area]) -> Sampler:
    grid = _grid(message)
    sampler = place(areas, grid)
    if message.get("alternativeRowScanning") and grid.lat.ndim == 2:
        # Every other row is stored backwards, which ecCodes' coordinates ignore.
        length = grid.lat.shape[1]
        row, column = np.divmod(sampler.nodes, length)
        sampler.nodes = row * length + np.where(row % 2, length - 1 - column, column)
    return sampler
