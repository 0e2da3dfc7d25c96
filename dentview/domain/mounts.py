"""Mounts: the fixed places in which a visit's images hang."""

from collections.abc import Collection
from dataclasses import dataclass

from dentview.domain.marks import View


@dataclass(frozen=True)
class Slot:
    key: str
    caption: str
    view: View
    teeth: tuple[int, ...] = ()
    upright: bool = False  # the receptor stands on its short side


Mount = tuple[tuple[Slot | None, ...], ...]  # rows, with None for a gap


def _periapicals(jaw: str, right: int, left: int) -> tuple[Slot, ...]:
    def half(side: str, tens: int) -> list[Slot]:
        regions = {"molars": (7, 6), "premolars": (5, 4), "canine": (3, 2)}
        step = 1 if side == "right" else -1
        return [
            _slot(f"{jaw} {side} {region}", View.PERIAPICAL, (tens + far, tens + near)[::step], region == "canine")
            for region, (far, near) in regions.items()
        ]

    incisors = _slot(f"{jaw} incisors", View.PERIAPICAL, (right + 1, left + 1), True)
    return (*half("right", right), incisors, *reversed(half("left", left)))


def _slot(caption: str, view: View, teeth: tuple[int, ...] = (), upright: bool = False) -> Slot:
    return Slot(caption.replace(" ", "_"), caption.capitalize(), view, teeth, upright)


_BITEWINGS = (
    _slot("right molar bitewing", View.BITEWING, (17, 16, 47, 46)),
    _slot("right premolar bitewing", View.BITEWING, (15, 14, 45, 44)),
    _slot("left premolar bitewing", View.BITEWING, (24, 25, 34, 35)),
    _slot("left molar bitewing", View.BITEWING, (26, 27, 36, 37)),
)
FULL_MOUTH: Mount = (
    _periapicals("upper", 10, 20),
    (*_BITEWINGS[:2], None, None, None, *_BITEWINGS[2:]),
    _periapicals("lower", 40, 30),
)
FOUR_BITEWINGS: Mount = (_BITEWINGS[:2], _BITEWINGS[2:])
FRONTAL_PHOTO = "frontal_photo"
PHOTO_GRID: Mount = (
    (None, _slot("upper occlusal photo", View.PHOTO), None),
    tuple(_slot(f"{view} photo", View.PHOTO) for view in ("right buccal", "frontal", "left buccal")),
    (None, _slot("lower occlusal photo", View.PHOTO), None),
)


def slots_of(mount: Mount) -> list[Slot]:
    return [slot for row in mount for slot in row if slot]


SLOTS = {slot.key: slot for slot in slots_of(FULL_MOUTH) + slots_of(PHOTO_GRID)}


def slot_for(teeth: Collection[int], view: View | None = None) -> Slot | None:
    """The slot whose own teeth these are. Teeth of both jaws mean a bitewing."""
    wanted = {fdi - 1 if fdi % 10 == 8 else fdi for fdi in teeth}
    if view is None:
        both_jaws = {fdi // 10 in (1, 2) for fdi in wanted} == {True, False}
        view = View.BITEWING if both_jaws else View.PERIAPICAL

    def fit(slot: Slot) -> tuple[int, int]:
        centre = sum(fdi % 10 for fdi in slot.teeth) / len(slot.teeth)
        return len(wanted & set(slot.teeth)), -round(10 * sum(abs(fdi % 10 - centre) for fdi in wanted))

    best = max((slot for slot in slots_of(FULL_MOUTH) if slot.view is view), key=fit, default=None)
    return best if best and fit(best)[0] else None
