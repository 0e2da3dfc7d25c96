"""Finds the target, runs the criteria that fit the view, and weighs them into a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from dentview.clinical.numbering import Numbering
from dentview.clinical.positioning import bitewing, periapical
from dentview.clinical.positioning.faults import INCORRECT, TAGGED_BY_PEOPLE, Check, Criterion, Fault
from dentview.clinical.sizes import judging_mm_per_pixel
from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import union
from dentview.domain.marks import Contact, Jaw, Label, Mark, Position, Side, View, having, view_of
from dentview.domain.mounts import SLOTS
from dentview.domain.readings import ImageFacts
from dentview.domain.teeth import jaw_of, type_at

PAPER_CRITERIA = (Criterion.TARGET, Criterion.LENGTH, Criterion.CONTACTS, Criterion.CONE_CUT, Criterion.CENTRING)


class Verdict(StrEnum):
    GOOD = "good"
    ACCEPTABLE = "acceptable with faults"
    NOT_DIAGNOSTIC = "not diagnostic"
    ASK = "ask an instructor"

    @property
    def audit(self) -> str | None:
        """A or N, as UK audits rate an image."""
        return None if self is Verdict.ASK else "N" if self is Verdict.NOT_DIAGNOSTIC else "A"


@dataclass(frozen=True, eq=False)
class Positioning:
    checks: tuple[Check, ...]
    targets: tuple[Tooth, ...] = ()
    opinion: str | None = None  # a classifier's, which is shown beside the verdict and never changes it

    @property
    def faults(self) -> list[Fault]:
        return [check.fault for check in self.checks if check.fault]

    @property
    def verdict(self) -> Verdict:
        if any(check.spoils for check in self.checks):
            return Verdict.NOT_DIAGNOSTIC
        if any(check.undecided for check in self.checks):
            return Verdict.ASK
        return Verdict.ACCEPTABLE if self.faults else Verdict.GOOD

    @property
    def two_class(self) -> str:
        """Good or bad by the four criteria of the paper on canines."""
        outcomes = {check.outcome for check in self.checks if check.criterion in PAPER_CRITERIA}
        return "bad" if "fault" in outcomes else "undecided" if "undecided" in outcomes else "good"


def intended_teeth(intent: str) -> tuple[int, ...]:
    """An intent is a slot's key or an FDI number. A canine view is taken for the canine."""
    teeth = SLOTS[intent].teeth if intent in SLOTS else (int(intent),)
    return tuple(fdi for fdi in teeth if fdi % 10 == 3) or teeth


def judge_positioning(
    teeth: Sequence[Tooth],
    marks: Sequence[Mark],
    numbering: Numbering,
    facts: ImageFacts,
    intent: str | None,
    margin_mm: float,
) -> Positioning:
    """Without an intent, the target is the tooth nearest to the middle."""
    teeth = [tooth for tooth in teeth if tooth.mark.attributes.position is not Position.UNERUPTED]
    view = SLOTS[intent].view if intent in SLOTS else View.PERIAPICAL if intent else view_of(marks)
    if view is View.BITEWING:
        targets = list(teeth) if not intent or _targets(teeth, numbering, intent, facts) else []
    else:
        targets = _targets(teeth, numbering, intent, facts)
    checks = [_check_cone_cut(targets, marks, facts), *_tagged(marks)]
    opinion = _opinion(marks)
    if not targets:
        detail = "the intended tooth is not in the picture" if intent else "no tooth was found"
        return Positioning((Check(Criterion.TARGET, detail, Fault.TARGET_MISSING, spoils=True), *checks), (), opinion)
    if view is View.BITEWING:
        own = [_check_contacts(targets, False), bitewing.check_crests(targets, facts), bitewing.check_plane(targets)]
        return Positioning((*own, *checks), tuple(targets), opinion)
    number = numbering.numbers.get(targets[0].mark.id)
    upper_canine = len(targets) == 1 and _place(targets[0], numbering) == (Jaw.UPPER, 3)
    own = [
        periapical.check_length(targets, marks, facts),
        _check_contacts(targets, one_is_enough=upper_canine),
        periapical.check_centring(targets, number, facts),
        periapical.check_apex(targets, facts, judging_mm_per_pixel(teeth, facts), margin_mm),
        periapical.check_crown(targets, facts),
    ]
    return Positioning((*own[:2], checks[0], *own[2:], *checks[1:]), tuple(targets), opinion)


def _opinion(marks: Sequence[Mark]) -> str | None:
    for tag in having(marks, Label.FAULT):
        if tag.attributes.kind == INCORRECT and (score := tag.attributes.score) is not None:
            word = INCORRECT if score > 0.5 else "correct"
            return f"Opinion of {tag.source.name}: {word} (chance of a fault {100 * score:.0f} %)."
    return None


def _place(tooth: Tooth, numbering: Numbering) -> tuple[Jaw, int] | None:
    number = numbering.numbers.get(tooth.mark.id)
    return (jaw_of(number.fdi), number.fdi % 10) if number else None


def _targets(teeth: Sequence[Tooth], numbering: Numbering, intent: str | None, facts: ImageFacts) -> list[Tooth]:
    middle = np.array([facts.width, facts.height]) * facts.scale.proportions / 2
    largest = max((tooth.mark.geometry.area for tooth in teeth), default=0)
    whole = [tooth for tooth in teeth if tooth.mark.geometry.area > 0.15 * largest]
    by_nearness = sorted(whole, key=lambda tooth: abs(float((tooth.centre - middle) @ tooth.picture_right)))
    if not intent:
        return by_nearness[:1]
    wanted = intended_teeth(intent)
    placed = [(tooth, place) for tooth in by_nearness if (place := _place(tooth, numbering))]
    # Left and right are not compared, since a picture may be mirrored.
    found = [tooth for tooth, place in placed if place in {(jaw_of(fdi), fdi % 10) for fdi in wanted}]
    types = {(jaw_of(fdi), type_at(fdi % 10)) for fdi in wanted}
    alike = [tooth for tooth, (jaw, place) in placed if (jaw, type_at(place)) in types]
    return (found or ([] if set(wanted) & set(numbering.gaps) else alike))[: len(wanted)]


def _check_contacts(targets: Sequence[Tooth], one_is_enough: bool) -> Check:
    necks = [(tooth, neck) for tooth in targets for side in Side if (neck := tooth.landmark(Label.CEJ, side))]
    known = [neck for _, neck in necks if neck.attributes.contact]
    if not known:
        return Check(Criterion.CONTACTS, "the contacts cannot be seen", undecided=True)
    closed = [(tooth, neck) for tooth, neck in necks if neck.attributes.contact is Contact.OVERLAP]
    if not closed or (one_is_enough and len(closed) < len(known)):
        return Check(Criterion.CONTACTS, "one open surface is enough here" if closed else "no surface is overlapped")
    # The stretch of each crown's outline from the CEJ towards the contact.
    evidence = union(
        tooth.mark.geometry.boundary.intersection(neck.geometry.buffer(0.3 * tooth.mark.geometry.area**0.5))
        for tooth, neck in closed
    )
    detail = f"{len(closed)} of {len(known)} surfaces overlapped"
    return Check(
        Criterion.CONTACTS, detail, Fault.OVERLAP, spoils=len(closed) > max(1, len(known) / 2), evidence=evidence
    )


def _check_cone_cut(targets: Sequence[Tooth], marks: Sequence[Mark], facts: ImageFacts) -> Check:
    missed = union(mark.geometry for mark in having(marks, Label.CONE_CUT))
    if missed.is_empty:
        return Check(Criterion.CONE_CUT, "the beam covered the receptor")
    offset = np.array([missed.centroid.x / facts.width, missed.centroid.y / facts.height]) - 0.5
    right, down = (offset @ targets[0].picture_right, offset @ targets[0].picture_down) if targets else offset
    words = [("top", "bottom")[int(down > 0)]] * bool(abs(down) > 0.18) + [("left", "right")[int(right > 0)]] * bool(
        abs(right) > 0.18
    )
    touched = sum(missed.distance(tooth.mark.geometry) < 0.01 * facts.width for tooth in targets)
    detail = f"blank at the picture's {' '.join(words) or 'edges'}" + (", reaching the target" if touched else "")
    return Check(Criterion.CONE_CUT, detail, Fault.CONE_CUT, spoils=touched > len(targets) / 2, evidence=missed)


def _tagged(marks: Sequence[Mark]) -> list[Check]:
    kinds = {tag.attributes.kind for tag in having(marks, Label.FAULT)}
    return [
        Check(Criterion.RECEPTOR, f"tagged as {fault}", fault, spoils=True)
        for fault in TAGGED_BY_PEOPLE
        if fault in kinds
    ]
