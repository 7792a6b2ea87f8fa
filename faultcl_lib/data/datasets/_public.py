"""Any other dataset in the ``bearing-datasets`` catalogue, labelled by any of its columns."""

from faultcl_lib.data import originals
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings

CREDIT = "see the dataset's entry in bearing-datasets"
DEFAULTS = {"scenario": "class", "label": "location", "channel": None}
_LOCATIONS = {"normal": "healthy", "rolling_element": "ball"}


def load(settings: DataSettings) -> list[Recording]:
    recordings = []
    for row, signal in originals.read(settings.dataset, settings.channel):
        tags = {column: str(value) for column, value in row.items()}
        tags["location"] = _LOCATIONS.get(row["fault_type"], row["fault_type"])
        regime = [tags[column] for column in ("speed_rpm", "load") if column in tags]
        recordings.append(
            Recording(
                row["recording_id"],
                signal,
                row["fs"],
                label=tags["native_label"],
                condition=tags.get("operating_condition", "/".join(regime)),
                specimen=tags.get("bearing_id", ""),
                rig=tags.get("rig", str(settings.dataset)),
                rpm=row.get("speed_rpm"),
                orders={order: row[order] for order in ("bpfo", "bpfi", "bsf") if order in row},
                tags=tags,
            )
        )
    return recordings
