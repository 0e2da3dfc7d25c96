"""The drawn sample patient: two full-mouth series with known diagnoses."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from pathlib import Path

from dentview.domain.marks import Depth, Side
from dentview.domain.mounts import FULL_MOUTH, slots_of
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
IMAGE_COUNT = len(VISITS) * len(slots_of(FULL_MOUTH))


def write_demo_files(folder: Path) -> Iterator[Path]:
    from dentview.imaging.phantom.dicom import as_dicom
    from dentview.imaging.phantom.exposure import expose

    slots = sorted(slots_of(FULL_MOUTH), key=lambda slot: slot.key != "lower_left_molars")  # the best one first
    for day, mouth in VISITS.items():
        for slot in slots:
            path = folder / f"drawn {day.year} {slot.caption.lower()}.dcm"
            dataset = as_dicom(expose(mouth, slot, exposure=day.year), slot, PATIENT, day)
            dataset.save_as(path, enforce_file_format=True)
            yield path
