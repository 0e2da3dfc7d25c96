"""Students' self-assessments, their instructors' rulings, and the figures over them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any, Self

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.faults import Fault, Technique
from dentview.clinical.positioning.verdict import Positioning, Verdict, intended_teeth
from dentview.domain.errors import DentviewError
from dentview.domain.marks import new_id
from dentview.domain.mounts import SLOTS
from dentview.domain.patients import Role
from dentview.domain.teeth import PERMANENT, Notation, written
from dentview.domain.wording import counted
from dentview.services.document import Document
from dentview.services.session import Session
from dentview.workspace.database import now

AUDIT_TARGET = 0.95  # the share of A ratings that UK audits expect of digital images


@dataclass(frozen=True)
class Exercise:
    id: str
    student: str
    image: str  # its key in this workspace
    at: str
    intent: str
    technique: Technique
    own_verdict: Verdict
    own_faults: tuple[Fault, ...]
    verdict: Verdict
    faults: tuple[Fault, ...]
    instructor: str = ""
    ruling: Verdict | None = None
    comment: str = ""
    ruled_at: str = ""

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        """Raises ValueError, KeyError or TypeError for data that is no exercise."""
        texts = {
            name: str(data[name])
            for name in ("id", "student", "image", "at", "intent", "instructor", "comment", "ruled_at")
        }
        date.fromisoformat(texts["at"][:10])
        if not set(intended_teeth(texts["intent"]) or [0]) <= set(PERMANENT):
            raise ValueError(texts["intent"])
        typed: dict[str, Any] = {name: tuple(map(Fault, data[name])) for name in ("own_faults", "faults")}
        typed |= {name: Verdict(data[name]) for name in ("own_verdict", "verdict")}
        typed |= {"technique": Technique(data["technique"]), "ruling": data["ruling"] and Verdict(data["ruling"])}
        typed.update(texts)
        return cls(**typed)

    @property
    def final(self) -> Verdict:
        return self.ruling or self.verdict

    @property
    def agrees(self) -> bool:
        return self.own_verdict is self.final and set(self.own_faults) == set(self.faults)

    @property
    def differences(self) -> list[str]:
        lines = [] if self.own_verdict is self.final else [f"You said: {self.own_verdict}."]
        for words, these, those in (
            ("You missed", self.faults, self.own_faults),
            ("Only you saw", self.own_faults, self.faults),
        ):
            if extra := [fault.caption for fault in these if fault not in those]:
                lines.append(f"{words}: {', '.join(extra)}.")
        return lines or ["You and the program agree."]


def intent_caption(intent: str, notation: Notation = Notation.FDI) -> str:
    return SLOTS[intent].caption if intent in SLOTS else f"Tooth {written(int(intent), notation)}"


def judge(document: Document, intent: str | None) -> Positioning | None:
    findings = document.findings
    return Findings(findings.marks, findings.facts, intent, document.apex_margin_mm).positioning


def exercises(session: Session, student: str | None = None) -> list[Exercise]:
    """The oldest first."""
    found = map(Exercise.from_data, session.workspace.exercises())
    return sorted((each for each in found if student in (None, each.student)), key=lambda each: each.at)


def exercise_for(session: Session, key: str) -> Exercise | None:
    """The user's own judgement of an image; for an instructor, any student's."""
    found, user = map(Exercise.from_data, session.workspace.exercises(key)), session.user
    return next((each for each in found if user and (each.student == user.name or user.role is Role.INSTRUCTOR)), None)


def verdict_is_withheld(session: Session, key: str, coaching: bool = False) -> bool:
    """A student judges first."""
    judges_first = session.user.role is Role.STUDENT if session.user else coaching
    return judges_first and exercise_for(session, key) is None


def submit(
    session: Session,
    document: Document,
    intent: str,
    technique: Technique,
    own_verdict: Verdict,
    own_faults: Iterable[Fault],
) -> Exercise:
    positioning = judge(document, intent)
    if session.user is None or positioning is None:
        raise DentviewError("Only an analysed intraoral radiograph can be judged.")
    own, found = (own_verdict, tuple(own_faults)), (positioning.verdict, tuple(positioning.faults))
    exercise = Exercise(new_id(), session.user.name, document.subject, now(), intent, technique, *own, *found)
    session.keep(document)
    session.workspace.put_exercise(asdict(exercise))
    return exercise


def rule(session: Session, exercise: Exercise, verdict: Verdict, comment: str) -> None:
    if session.user is None or session.user.role is not Role.INSTRUCTOR:
        raise DentviewError("Only a user with the role of instructor can give a ruling.")
    ruled = replace(exercise, instructor=session.user.name, ruling=verdict, comment=comment, ruled_at=now())
    session.workspace.put_exercise(asdict(ruled))


def summary(name: str, done: Sequence[Exercise]) -> dict[str, Any]:
    audit = Counter(each.final.audit for each in done)
    decided = [each for each in done if each.final.audit]
    faults = Counter(fault for each in done if each.final is not Verdict.GOOD for fault in each.faults)

    def percent(count: int) -> int | None:
        return round(100 * count / len(decided)) if decided else None

    return {
        "Student": name,
        "Images": len(done),
        "A": audit["A"],
        "N": audit["N"],
        "Undecided": audit[None],
        "A %": percent(audit["A"]),
        "Meets 95 %": ("yes" if audit["A"] >= AUDIT_TARGET * len(decided) else "no") if decided else None,
        "Own verdict right %": percent(sum(each.own_verdict is each.final for each in decided)),
        "Commonest faults": ", ".join(f"{fault.caption} ({count})" for fault, count in faults.most_common(3)),
    }


def summary_in_words(done: Sequence[Exercise]) -> str:
    figures, decided = summary("", done), sum(bool(each.final.audit) for each in done)
    lines = [f"{counted(len(done), 'image')}." + f" {figures['Undecided']} undecided." * (decided < len(done))]
    if decided:
        lines += [
            f"{figures['A']} of {decided} acceptable ({figures['A %']} %; the target is {100 * AUDIT_TARGET:.0f} %).",
            f"Own verdict right in {figures['Own verdict right %']} %.",
        ]
    faults = figures["Commonest faults"]
    return " ".join(lines) + f"\nCommonest faults: {faults}." * bool(faults)


def class_summary(done: Sequence[Exercise]) -> list[dict[str, Any]]:
    students = sorted({each.student for each in done})
    return [
        *(summary(name, [each for each in done if each.student == name]) for name in students),
        summary("Whole class", done),
    ]


def audit_row(exercise: Exercise) -> dict[str, Any]:
    return {
        "Date": exercise.at[:10],
        "Student": exercise.student,
        "View": intent_caption(exercise.intent),
        "Own verdict": exercise.own_verdict,
        "Program": exercise.verdict,
        "Ruling": exercise.ruling,
        "A/N": exercise.final.audit,
        "Faults": ", ".join(fault.caption for fault in exercise.faults),
    }


def trend(done: Sequence[Exercise], window: int = 10) -> list[float]:
    """The share of A ratings among each decided image and those just before it."""
    ratings = [each.final.audit == "A" for each in done if each.final.audit]
    return [sum(recent := ratings[max(0, end - window) : end]) / len(recent) for end in range(1, len(ratings) + 1)]
