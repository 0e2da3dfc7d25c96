"""Which of a workspace's images are meant."""

from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Patient, Visit
from dentview.workspace.store import Workspace


def images_of_patient(workspace: Workspace, patient: Patient) -> list[ImageRecord]:
    visits = reversed(workspace.patients.visits(patient.id))
    return [record for visit in visits for record in workspace.images.of_visit(visit.id)]


def all_images(workspace: Workspace) -> list[ImageRecord]:
    """Unfiled ones too, but none that is deleted or belongs to a deleted patient."""
    query = """SELECT visits.id FROM visits JOIN patients ON patient = patients.id
        WHERE deleted_at IS NULL ORDER BY patient, day"""
    visits = [visit for (visit,) in workspace.database.rows(query)]
    return [record for visit in (*visits, None) for record in workspace.images.of_visit(visit)]


def visit_of(workspace: Workspace, record: ImageRecord) -> Visit | None:
    return workspace.patients.visit(record.visit) if record.visit else None


def images_where(workspace: Workspace, column: str, prefix: str) -> list[ImageRecord]:
    """Those whose key or exposure starts like this."""
    query = f"SELECT key FROM images WHERE {column} >= ? AND {column} < ? AND deleted_at IS NULL"
    return _records(workspace, query, prefix, f"{prefix}\x7f")


def image_with_key(workspace: Workspace, key: str) -> list[ImageRecord]:
    """One or none."""
    return _records(workspace, "SELECT key FROM images WHERE key = ? AND deleted_at IS NULL", key)


def images_named(workspace: Workspace, name: str) -> list[ImageRecord]:
    return _records(workspace, "SELECT key FROM images WHERE name = ? AND deleted_at IS NULL", name)


def _records(workspace: Workspace, query: str, *values: str) -> list[ImageRecord]:
    return [record for (key,) in workspace.database.rows(query, *values) if (record := workspace.images.get(key))]
