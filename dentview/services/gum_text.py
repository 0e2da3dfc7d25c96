"""The gums' figures and signs, worded once for the window and the report."""

from collections.abc import Sequence

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import GRADES, SITES, GumSite, State, summarise, teeth_of, written_site
from dentview.domain.marks import Jaw, Label, Mark, Review
from dentview.domain.teeth import Notation, written
from dentview.domain.wording import counted

SIGNS = (
    "Modified Gingival Index: 0 is not inflamed, 1 and 2 mild, 3 moderate, 4 severe. "
    "?\u00a0unsure, –\u00a0not assessed."
)


def grade_text(site: GumSite | None) -> str:
    if site is None:
        return "–"
    return ("" if site.grade is None else str(site.grade)) + "?" * (site.state is State.UNSURE)


def box_name(mark: Mark, notation: Notation = Notation.FDI) -> str:
    """Such as "Papilla 12-11" or "Crown 21"."""
    attributes = mark.attributes
    if mark.label is Label.CROWN:
        return f"Crown {written(attributes.tooth, notation)}" if attributes.tooth else "Crown with no number"
    if not attributes.site:
        return "Gum with no site"
    return f"{(attributes.part or 'gum').capitalize()} {written_site(attributes.site, notation)}"


def description(site: GumSite, notation: Notation) -> str:
    grade = "no grade yet" if site.grade is None else f"grade {site.grade} ({GRADES[site.grade]})"
    score, origin = site.mark.attributes.score, "Reviewed"
    if site.mark.review is Review.PROPOSED:
        origin = "Not reviewed" + (f", confidence {score:.2f}" if score is not None else "")
    return f"{box_name(site.mark, notation)}: {site.state}, {grade}. {origin}."


def charted(sites: Sequence[GumSite], jaw: Jaw) -> list[GumSite | None]:
    """One for each of the jaw's sites. A papilla across a gap stands right after its first tooth."""

    def place(name: str) -> tuple[int, bool]:
        return teeth_of(name)[0], "-" in name

    found = {place(site.name): site for site in sites if site.name}
    return [found.get(place(name)) for name in SITES[jaw]]


def tooth_row(jaw: Jaw, notation: Notation) -> list[str]:
    return ["" if "-" in name else written_site(name, notation) for name in SITES[jaw]]


def headline(findings: Findings) -> str:
    return findings.refusal.removesuffix(".") if findings.refusal else f"Gums: {summarise(findings.gums)}"


def review_note(sites: Sequence[GumSite]) -> str:
    if unreviewed := sum(site.mark.review is Review.PROPOSED for site in sites):
        return f"Not reviewed: {unreviewed} of {counted(len(sites), 'gum site')}."
    return "Every gum site is reviewed." if sites else ""
