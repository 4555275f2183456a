"""Brings a model of an older format version up to the current one, with the same forecasts."""

from hydroplug.contracts import State


def from_version_1(state: State) -> State:
    """Its bands were calibrated to stay as they are, and it has no track record."""
    for stack in state["stacks"].values():
        for fitted in stack["leads"].values():
            for quantity in ("flow", "volume"):
                if fitted["bands"][quantity] is not None:
                    fitted["bands"][quantity]["adaptation"] = None
    return state
