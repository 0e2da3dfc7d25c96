"""A visit's chart and diagnosis, and signing them."""

import hashlib
import json
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from dentview.clinical.bone_loss import Stage
from dentview.clinical.periodontitis.change import Change, compare
from dentview.clinical.periodontitis.chart import Chart, build_chart
from dentview.clinical.periodontitis.diagnosis import Diagnosis, diagnose, in_notation
from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.clinical.periodontitis.grading import Progression
from dentview.domain.errors import DentviewError
from dentview.domain.mounts import SLOTS
from dentview.domain.patients import Role
from dentview.domain.teeth import Notation
from dentview.services import gum_text
from dentview.services.document import ORIENTATION, SLOT, Document
from dentview.services.gum_visits import gum_photo
from dentview.services.session import Session
from dentview.workspace.database import now
from dentview.workspace.encoding import encode_entry, encode_mark
from dentview.workspace.patients import Visit


@dataclass(frozen=True)
class Signature:
    headline: str
    reasons: list[str]
    stage: Stage | None
    signer: str
    at: datetime
    outdated: bool  # someone has changed an input since
    gums: str | None = None

    @property
    def caption(self) -> str:
        return f"Signed by {self.signer} on {self.at:%Y-%m-%d %H:%M}" + ". Outdated: edited since" * self.outdated

    def sentences(self, notation: Notation) -> list[str]:
        return in_notation(self.reasons, notation)


def hang(documents: list[Document]) -> dict[str, Document]:
    """Each slot's image. One that was placed or coded outranks a proposal, and a retake its forerunner."""
    ranked = sorted(
        documents, key=lambda document: (SLOT in document.entries, document.findings.facts.slot is not None)
    )
    return {document.slot: document for document in ranked if document.slot in SLOTS and document.slot}


class VisitReview:
    """A snapshot: make a new one after an edit."""

    def __init__(self, session: Session, visit: Visit) -> None:
        self.session, self.visit = session, visit
        self.patient = session.workspace.patients.get(visit.patient)
        self.documents = [session.document(record) for record in session.workspace.images.of_visit(visit.id)]
        self.subject = session.visit_entries(visit)
        self.facts = ClinicalFacts(**self.subject.entries)
        self.age = self.patient.identity.age_on(visit.day)

    @property
    def unread(self) -> list[Document]:
        return [document for document in self.documents if not document.marks]

    @property
    def has_only_photos(self) -> bool:
        return bool(self.documents) and all(document.findings.is_photo for document in self.documents)

    @cached_property
    def gum_photo(self) -> Document | None:
        return gum_photo(self.documents)

    @property
    def _gums(self) -> str | None:
        return gum_text.headline(self.gum_photo.findings) if self.gum_photo else None

    @property
    def provisional_headline(self) -> str:
        return self._gums if self._gums and self.has_only_photos else self.diagnosis.headline

    @property
    def reasons(self) -> list[str]:
        if self.has_only_photos:
            return ["This visit has only photographs, which cannot show periodontitis."]
        return [*self.diagnosis.reasons, *([f"{self._gums}."] if self._gums else [])]

    @property
    def review_note(self) -> str:
        gums = gum_text.review_note(self.gum_photo.findings.gums if self.gum_photo else [])
        return f"{self.diagnosis.review_note} {gums}".strip()

    @cached_property
    def chart(self) -> Chart:
        images = {document.subject: document.findings for document in self.documents}
        return build_chart(images, self.facts.excluded_sites, self.facts.missing_teeth)

    @cached_property
    def earlier_visits(self) -> list[Visit]:
        return [
            visit for visit in self.session.workspace.patients.visits(self.visit.patient) if visit.day < self.visit.day
        ]

    @cached_property
    def previous(self) -> "VisitReview | None":
        """The last visit whose bone levels this one's can be compared with."""
        earlier = (VisitReview(self.session, visit) for visit in self.earlier_visits)
        return next((review for review in earlier if not review.has_only_photos), None)

    def changes_since(self, earlier: "VisitReview") -> list[Change]:
        return compare(earlier.chart, self.chart)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        progression = None
        if before := self.previous:
            progression = Progression(self.changes_since(before), (self.visit.day - before.visit.day).days / 365.25)
        return diagnose(self.chart, self.facts, self.age, progression)

    @cached_property
    def signature(self) -> Signature | None:
        for data in self.session.workspace.journal.signatures(self.visit.id)[-1:]:
            stage, at = data["stage"] and Stage(data["stage"]), datetime.fromisoformat(data["at"]).astimezone()
            documents = self.documents
            if "gums" not in data:  # it says nothing about gums, so a photograph that came later changes nothing
                signed = {image["key"] for image in data["images"]}
                documents = [each for each in documents if each.subject in signed or not each.findings.is_photo]
            outdated = data["digest"] != self._digest(documents)
            return Signature(data["headline"], data["reasons"], stage, data["signer"], at, outdated, data.get("gums"))
        return None

    @property
    def lowers_signed_stage(self) -> Stage | None:
        """The higher stage that was last signed for this patient, if this diagnosis is below it."""
        if self.has_only_photos and self._stage() is None:
            return None
        journal = self.session.workspace.journal
        signed = (
            data for visit in (self.visit, *self.earlier_visits) for data in reversed(journal.signatures(visit.id))
        )
        stage = next((Stage(data["stage"]) for data in signed if data["stage"]), None)
        return stage if stage and stage > (self._stage() or 0) else None

    def _stage(self) -> Stage | None:
        if self.facts.override is None:
            return self.diagnosis.stage
        words = self.facts.override.upper().replace(",", " ").replace(".", " ").split()
        named = (word for before, word in pairwise(words) if before == "STAGE")
        return next(
            (stage for word in named for stage in Stage if stage and word in (stage.name, str(stage.value))), None
        )

    def sign(self) -> None:
        user = self.session.user
        if user is None or user.role is not Role.DENTIST:
            raise DentviewError("Only a user with the role of dentist can sign a diagnosis.")
        if self.unread:
            raise DentviewError("Some of this visit's images have not been analysed yet.")
        reasons = [*self.reasons, self.review_note]
        if self.facts.override:
            reasons.insert(
                0, f"The dentist's diagnosis replaces the provisional one, which was: {self.provisional_headline}."
            )
        snapshot: dict[str, Any] = {
            "headline": self.facts.override or self.provisional_headline,
            "reasons": reasons,
            "stage": self._stage(),
            "gums": self._gums,
        }
        snapshot |= {
            "signer": user.name,
            "at": now(),
            "digest": self._digest(self.documents),
            "age": self.age,
            "facts": asdict(self.facts),
        }
        self.session.workspace.journal.sign(
            self.visit.id, snapshot | {"images": [_snapshot(d) for d in self.documents]}
        )

    def _digest(self, documents: list[Document]) -> str:
        """Of what people entered. A model's reading is no part of it, and nor is a turn of the view."""

        def entered(document: Document) -> Any:
            entries = {key: encode_entry(value) for key, value in document.entries.items() if key != ORIENTATION}
            return entries, document.orientation.flipped

        inputs = [self.age, self.subject.entries, {document.subject: entered(document) for document in documents}]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def _snapshot(document: Document) -> dict[str, Any]:
    findings = document.findings
    model = document.reading and asdict(document.reading.source)
    return {
        "key": document.subject,
        "model": model,
        "facts": asdict(findings.facts),
        "marks": list(map(encode_mark, findings.marks)),
    }
