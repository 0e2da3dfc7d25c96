"""The drawn sample patient: two full-mouth series with known diagnoses, and a photograph with each."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from dentview.domain.marks import Depth, Side
from dentview.domain.mounts import FRONTAL_PHOTO, FULL_MOUTH, SLOTS, slots_of
from dentview.domain.patients import Identity
from dentview.domain.teeth import PERMANENT, jaw_of, typical_root_mm
from dentview.imaging.phantom.mouth import Mouth

PATIENT = Identity("DEMO", "Sample", "Drawn", date(1972, 3, 9))


def _levels(share: float) -> dict[int, tuple[float, float]]:
    """That share of the root is lost at the back teeth, and nothing at the front."""
    depths = {fdi: share * typical_root_mm(jaw_of(fdi), fdi % 10) if fdi % 10 > 3 else 1.0 for fdi in PERMANENT}
    return {fdi: (depth, depth) for fdi, depth in depths.items()}


_EARLIER = Mouth(
    seed=7,
    levels_mm=_levels(0.2),
    treatments={16: "amalgam", 25: "crown", 46: "composite", 37: "amalgam"},
    missing=frozenset({18, 28, 38, 48, 14}),
)
_LATER = replace(
    _EARLIER,
    levels_mm=_levels(0.22) | {36: (6.8, 3.1)},
    lesions={35: (Side.RIGHT, Depth.D2), 26: (Side.RIGHT, Depth.D1)},
)
VISITS = {date(2025, 10, 6): _LATER, date(2022, 9, 12): _EARLIER}
_LOWER_FRONT = {"42": 2, "42-41": 3, "41": 3, "41-31": 3, "31": 3, "31-32": 3, "32": 2}
_GUM_GRADES = dict(
    zip(
        VISITS, (_LOWER_FRONT | {"11-21": 2, "21": 2, "21-22": 3, "22": 3}, {"41": 2, "41-31": 2, "31": 2}), strict=True
    )
)
_SLOTS = sorted(  # the best one first
    [*slots_of(FULL_MOUTH), SLOTS[FRONTAL_PHOTO]], key=lambda slot: slot.key != "lower_left_molars"
)
FILES = {f"drawn {day.year} {slot.caption.lower()}.dcm": (day, slot) for day in VISITS for slot in _SLOTS}


def write_demo_files(folder: Path, present: Collection[str] = ()) -> Iterator[Path]:
    """All but those whose names are present."""
    from dentview.imaging.phantom.dicom import as_dicom, photo_as_dicom
    from dentview.imaging.phantom.exposure import expose
    from dentview.imaging.phantom.photo import photograph

    for name, (day, slot) in FILES.items():
        if name in present:
            continue
        if slot.key == FRONTAL_PHOTO:
            photo = photograph(VISITS[day].seed, _GUM_GRADES[day], width=1200, exposure=day.year)
            dataset = photo_as_dicom(photo, PATIENT, day)
        else:
            dataset = as_dicom(expose(VISITS[day], slot, exposure=day.year), slot, PATIENT, day)
        dataset.save_as(folder / name, enforce_file_format=True)
        yield folder / name
