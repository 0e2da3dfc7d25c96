"""The gums' section of a visit's report, and of the patient's page."""

from collections import Counter

from dentview.clinical.gingiva import State, paper_sites, summarise
from dentview.domain.marks import Jaw, Review
from dentview.domain.teeth import Notation
from dentview.domain.wording import counted
from dentview.exchange.documents import Pages
from dentview.services import gum_text
from dentview.services.gum_visits import gum_history
from dentview.services.overlays import overlay
from dentview.services.report_pictures import picture
from dentview.services.visits import VisitReview


def gums_section(pages: Pages, review: VisitReview, notation: Notation) -> None:
    photo, signature = review.gum_photo, review.signature
    if photo is None:
        return
    sites, headline = photo.findings.gums, gum_text.headline(photo.findings)
    pages.heading("Gums of the front teeth")
    pages.paragraph(f"{headline.removeprefix('Gums: ')}.", bold=True)
    if not sites:
        return
    signed = signature and not signature.outdated and signature.gums == headline
    pages.paragraph(f"{gum_text.review_note(sites)} These figures are {'signed' if signed else 'not signed'}.")
    pages.paragraph(f"At 11 and 21 alone, with their papilla as two halves: {summarise(paper_sites(sites))}.")
    for jaw in Jaw:
        grades = [gum_text.grade_text(site) for site in gum_text.charted(sites, jaw)]
        pages.table([["Grade", *grades]], [jaw.capitalize(), *gum_text.tooth_row(jaw, notation)], centred=True)
    pages.note(f"Each tooth's margin, and between them the papillae. {gum_text.SIGNS}")
    shown = picture(pages, photo, (460, 290), overlay(photo.findings, notation=notation))
    pages.table([[shown]], ruled=False, centred=True)
    pages.note("Dashed boxes are the model's proposals. Solid ones were confirmed by a person.")
    history = gum_history(review.session, review.visit.patient)
    rows = [
        [visit.day, each.findings.refusal or summarise(each.findings.gums), gum_text.review_note(each.findings.gums)]
        for visit, each in history.items()
        if visit.day <= review.visit.day
    ]
    if len(rows) > 1:
        pages.table(rows, ("Visit", "Gums", "Review"))


def gums_in_plain_words(review: VisitReview) -> list[str]:
    """Of the sites that a person confirmed."""
    sites = review.gum_photo.findings.gums if review.gum_photo else []
    checked = [site for site in sites if site.mark.review is not Review.PROPOSED and site.state is not State.UNSURE]
    inflamed = [site for site in checked if site.state is State.INFLAMED]
    places = f"{counted(len(checked), 'place')} checked at your front teeth"
    if not inflamed:
        return [f"Your gums look healthy at the {places}."] if checked else []
    jaws = ", ".join(f"{count} {jaw}" for jaw, count in Counter(site.jaw for site in inflamed).items() if jaw)
    return [f"Your gums are red or swollen at {len(inflamed)} of the {places}{f' ({jaws})' if jaws else ''}."]
