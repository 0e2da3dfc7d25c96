"""The photograph that stands for each visit's gums."""

from collections.abc import Sequence

from dentview.domain.mounts import FRONTAL_PHOTO
from dentview.services.document import SLOT, Document
from dentview.services.session import Session
from dentview.workspace.patients import Visit


def gum_photo(documents: Sequence[Document]) -> Document | None:
    """One with gum sites, then one that a person hung as the frontal photo, then the latest."""

    def rank(document: Document) -> tuple[bool, bool, bool]:
        frontal = document.slot == FRONTAL_PHOTO
        return bool(document.findings.gums), frontal, frontal and SLOT in document.entries

    return max((document for document in reversed(documents) if document.findings.is_photo), key=rank, default=None)


def possible_photos(session: Session, visit: Visit) -> list[Document]:
    """Without opening the radiographs, of which a patient may have hundreds."""
    images = session.workspace.images
    return [session.document(record) for record in images.of_visit(visit.id) if not images.has_caries_map(record.key)]


def gum_history(session: Session, patient: int) -> dict[Visit, Document]:
    """Of the visits that have a photograph, the oldest first."""
    visits = reversed(session.workspace.patients.visits(patient))
    return {visit: photo for visit in visits if (photo := gum_photo(possible_photos(session, visit)))}
