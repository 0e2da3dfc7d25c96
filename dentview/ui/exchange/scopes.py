"""The choice of which images to hand out."""

from functools import partial

from dentview.services.exchange.selection import all_images, images_of_patient
from dentview.ui.desk import Desk
from dentview.ui.widgets import Choice, choice
from dentview.workspace.images import ImageRecord


def scope_choice(desk: Desk, beyond_patient: bool = True) -> Choice:
    """Each value is a function that lists the images."""
    scopes = {}
    if len(desk.records) > 1 or (desk.records and desk.visit):
        scopes["This visit" if desk.visit else "The images in the strip"] = partial(list[ImageRecord], desk.records)
    if desk.document:
        scopes["This image"] = partial(list[ImageRecord], [desk.document.record])
    if desk.patient:
        scopes["All visits of this patient"] = partial(images_of_patient, desk.workspace, desk.patient)
    if beyond_patient:
        scopes["The whole workspace"] = partial(all_images, desk.workspace)
    return choice("Images", scopes)
