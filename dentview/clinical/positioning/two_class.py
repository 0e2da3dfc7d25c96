"""The positioning paper's two classes, as marks decide them."""

from collections.abc import Iterable

from dentview.clinical.findings import Findings
from dentview.domain.marks import Label, Mark, View
from dentview.domain.readings import ImageFacts


def is_incorrect(marks: Iterable[Mark], facts: ImageFacts) -> bool | None:
    """For a periapical's middle tooth. None for any other image, and where the marks leave it open.

    The marks are taken as complete: with no tag for elongation or foreshortening, the length is right.
    """
    findings = Findings((m.with_attributes(stretch=1.0) if m.label is Label.VIEW else m for m in marks), facts)
    if findings.view is not View.PERIAPICAL or findings.positioning is None:
        return None
    return {"bad": True, "good": False}.get(findings.positioning.two_class)
