"""A visit's report for the dentist, and a page in plain words for the patient."""

from collections import Counter
from collections.abc import Iterator

from dentview.clinical.bone_loss import Stage
from dentview.clinical.findings import Findings
from dentview.clinical.periodontitis.chart import SURFACES, Chart, build_chart
from dentview.clinical.periodontitis.diagnosis import HEALTHY_UP_TO_MM, in_notation
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Review
from dentview.domain.mounts import FULL_MOUTH, SLOTS
from dentview.domain.teeth import ARCHES, Notation, is_patients_right, jaw_of, written
from dentview.exchange.documents import Pages
from dentview.services import chart_text
from dentview.services.document import Document
from dentview.services.gum_report import gums_in_plain_words, gums_section
from dentview.services.notices import NOT_A_DEVICE
from dentview.services.overlays import PHOTO_LAYERS, overlay
from dentview.services.rendering import ensure_qt
from dentview.services.report_pictures import picture
from dentview.services.visits import VisitReview, hang

_REPORT_LAYERS = frozenset({"tooth", "bone", "cej", "crest", "apex", "lines", "caries", "own", *PHOTO_LAYERS})


def visit_report(review: VisitReview, for_patient: bool, notation: Notation = Notation.FDI) -> Pages:
    if unread := len(review.unread):
        raise DentviewError(f"{unread} of this visit's images are not analysed yet, so the report would be incomplete.")
    return _patient_report(review) if for_patient else _clinical_report(review, notation)


def _begin(title: str, review: VisitReview, point_size: int) -> Pages:
    ensure_qt()
    subject = f"{review.patient.identity.caption} · visit of {review.visit.day}"
    pages = Pages(title, point_size, footer=subject)
    pages.paragraph(subject)
    if any(document.record.drawn for document in review.documents):
        pages.paragraph("These images are drawn. They show no real patient.", bold=True)
    return pages


def _mount(pages: Pages, review: VisitReview, headed: bool = False) -> None:
    hung = hang(review.documents)
    rows = [
        [picture(pages, hung[slot.key], (92, 92), []) if slot and slot.key in hung else "" for slot in row]
        for row in FULL_MOUTH
    ]
    if any(any(row) for row in rows):
        if headed:
            pages.heading("Mount")
        pages.table(rows, ruled=False, centred=True)
        pages.note("The patient's right is on the left.")


def _clinical_report(review: VisitReview, notation: Notation) -> Pages:
    pages, provisional, signature = (
        _begin("Periodontal report", review, 9),
        review.provisional_headline,
        review.signature,
    )
    if signature:
        pages.heading("Diagnosis")
        pages.paragraph(signature.headline, bold=True)
        pages.paragraph(f"{signature.caption}.")
        pages.bullets(signature.sentences(notation))
    if not signature or signature.outdated or signature.headline != (review.facts.override or provisional):
        pages.heading("Provisional diagnosis from the marks as they are now, not signed")
        pages.paragraph(provisional, bold=True)
        own = [f"The dentist's own diagnosis, not signed: {review.facts.override}"] if review.facts.override else []
        pages.bullets([*own, *in_notation(review.reasons, notation), review.review_note])
    if not review.has_only_photos:
        _bone_section(pages, review, notation)
    gums_section(pages, review, notation)
    found = list(_findings(review, notation))
    if found or not review.has_only_photos:
        pages.heading("Findings")
        pages.bullets(found or ["Nothing found beyond the chart."])
    pages.heading("Review")
    pages.table(
        (_review_row(review, document) for document in review.documents), ("Image", "Marks", "Reviewed by", "Model")
    )
    pages.note(NOT_A_DEVICE)
    cells = [
        picture(pages, d, (325, 270), overlay(d.findings, _REPORT_LAYERS, notation), _title(review, d))
        for d in review.documents
        if d is not review.gum_photo or not d.findings.gums
    ]
    if cells:
        pages.heading("Images", new_page=True)
        pages.note("Dashed or hollow marks are the model's proposals. Solid ones were confirmed by a person.")
        pages.table((cells[index : index + 2] for index in range(0, len(cells), 2)), ruled=False, centred=True)
    return pages


def _bone_section(pages: Pages, review: VisitReview, notation: Notation) -> None:
    pages.heading("Chart")
    _chart(pages, review.chart, notation)
    pages.note(f"Mesial (M) and distal (D) bone level and loss. {chart_text.SIGNS} Teeth are in {notation} notation.")
    bases = sorted(
        {document.findings.facts.scale.basis.caption for document in review.documents if document.findings.teeth}
    )
    if _has_millimetres(review.chart):
        pages.note(f"Basis of the millimetres: {'; '.join(bases)}.")
    else:
        pages.note("No measured image has a scale, so there are no millimetres.")
    _mount(pages, review, headed=True)


def _title(review: VisitReview, document: Document) -> str:
    """Several images of one place are numbered."""
    if not document.slot:
        return document.record.name
    alike = [other for other in review.documents if other.slot == document.slot]
    return SLOTS[document.slot].caption + f" {alike.index(document) + 1}" * (len(alike) > 1)


def _has_millimetres(chart: Chart) -> bool:
    return any(found.site.level_mm is not None for tooth in chart.values() for found in tooth.counted())


def _chart(pages: Pages, chart: Chart, notation: Notation) -> None:
    units = [("mm", chart_text.level_text)] * _has_millimetres(chart) + [("%", chart_text.percent_text)]
    for arch in ARCHES.values():
        teeth = [chart[fdi] for fdi in arch]
        rows = [["Stage", *map(chart_text.stage_text, teeth)]]
        for unit, text in units:
            rows += [
                [f"{surface[0].upper()}\u00a0{unit}", *(text(tooth, surface) for tooth in teeth)]
                for surface in SURFACES
            ]
        header = ["", *(written(tooth.fdi, notation) + "?" * tooth.number_assumed for tooth in teeth)]
        pages.table([*rows, ["Signs", *map(chart_text.signs, teeth)]], header, centred=True)


def _findings(review: VisitReview, notation: Notation) -> Iterator[str]:
    for document in review.documents:
        findings = document.findings
        for lesion in findings.lesions:
            place = findings.side_name(lesion.mark.tooth_id, lesion.surface.side) if lesion.surface else ""
            state = "not reviewed" if lesion.mark.review is Review.PROPOSED else lesion.mark.review
            name = findings.tooth_name(lesion.mark.tooth_id, notation)
            yield f"{name} {place}: caries, {lesion.depth_caption}, {state} ({_title(review, document).lower()})."
    left_out: dict[str, list[str]] = {}
    for fdi, tooth in review.chart.items():
        for name in SURFACES:
            site = f"{written(fdi, notation)} {name}"
            if any(found.site.is_angular for found in tooth.counted(name)):
                yield f"{site}: angular defect."
            for reason in dict.fromkeys(found.left_out for found in tooth.measurements[name] if found.left_out):
                left_out.setdefault(reason, []).append(site)
    if earlier := review.previous:
        for change in (change for change in review.changes_since(earlier) if change.is_real):
            yield f"{written(change.fdi, notation)} {change.surface}: {change.caption} since {earlier.visit.day}."
    for reason, sites in left_out.items():
        yield f"{', '.join(sites)} left out: {reason}."


def _review_row(review: VisitReview, document: Document) -> list[object]:
    states = Counter("not reviewed" if mark.review is Review.PROPOSED else mark.review for mark in document.marks)
    history = review.session.workspace.journal.history(document.subject)
    # Someone who only hung or calibrated the image has reviewed nothing.
    judged = {mark.id for mark in document.marks if mark.review is not Review.PROPOSED}
    latest = {event.author: event for event in history if event.author and judged & event.keys}
    return [
        _title(review, document),
        ", ".join(f"{count} {state}" for state, count in states.items()),
        "; ".join(f"{event.author} ({event.role}), {event.at:%Y-%m-%d}" for event in latest.values()) or "nobody",
        document.reading.source.model_version if document.reading else "none",
    ]


def _patient_report(review: VisitReview) -> Pages:
    """Holds only what a person accepted, and a diagnosis only if it is signed and current."""
    shown = "photographs" if review.has_only_photos else "X-rays and photographs" if review.gum_photo else "X-rays"
    pages, signature = _begin(f"Your dental {shown}", review, 11), review.signature
    accepted = {document.subject: _accepted(document.findings) for document in review.documents}
    chart = build_chart(accepted, review.facts.excluded_sites, review.facts.missing_teeth)
    pages.heading("Your dentist's diagnosis")
    if signature and not signature.outdated:
        pages.paragraph(signature.headline, bold=True)
        pages.paragraph(f"{_STAGES_IN_PLAIN_WORDS.get(signature.stage, '')} {signature.caption}.".strip())
    else:
        pages.paragraph("Your dentist has not signed a diagnosis for this visit yet.")
    pages.heading("What your dentist confirmed")
    lost = [
        fdi for fdi, tooth in chart.items() if any((m.site.judged_mm or 0) > HEALTHY_UP_TO_MM for m in tooth.counted())
    ]
    decayed = [fdi for fdi, tooth in chart.items() if tooth.lesions]
    lines = [
        f"{words} {_where(teeth)}."
        for words, teeth in (("Some supporting bone is lost at", lost), ("There is decay in", decayed))
        if teeth
    ]
    pages.bullets([*lines, *gums_in_plain_words(review)] or ["No findings have been confirmed."])
    pages.paragraph(
        f"{shown.capitalize()} do not show everything. Ask your dentist what this means for you and what to do next."
    )
    _mount(pages, review)
    if review.gum_photo:
        size = (460, 310) if review.has_only_photos else (240, 160)
        pages.table([[picture(pages, review.gum_photo, size, [])]], ruled=False, centred=True)
    pages.note(NOT_A_DEVICE)
    return pages


_STAGES_IN_PLAIN_WORDS = {
    stage: f"Periodontitis is a gum disease that destroys the bone around teeth. Stage {stage.name} means {words}."
    for stage, words in zip(list(Stage)[1:], ("early", "moderate", "severe", "very severe"), strict=True)
} | {None: ""}


def _accepted(findings: Findings) -> Findings:
    """Teeth and the view stay, since they only say where a confirmed mark is."""
    kept = (m for m in findings.marks if m.review is not Review.PROPOSED or m.label in (Label.TOOTH, Label.VIEW))
    return Findings(kept, findings.facts)


def _where(teeth: list[int]) -> str:
    regions = Counter(
        f"{jaw_of(fdi)} {'front' if fdi % 10 <= 3 else 'right' if is_patients_right(fdi) else 'left'}" for fdi in teeth
    )
    places = ", ".join(f"{count} {region}" if len(teeth) > 1 else region for region, count in regions.items())
    return f"{len(teeth)} {'teeth' if len(teeth) > 1 else 'tooth'} ({places})"
