"""What an examiner can say of a tooth and of a case."""

from typing import Any

from dentview.clinical.bone_loss import Stage

STAGES = (Stage.NONE, Stage.I, Stage.II, Stage.III)
NO_CASE, UNSURE = "no periodontitis", "cannot assess"
PARTS = {
    "extent": ("localized", "generalized", "molar-incisor pattern"),
    "stage": ("I", "II", "III or IV"),  # radiographs cannot tell the last two apart
    "grade": ("A", "B", "C"),
}


def verdict_of_all_parts(word: str) -> dict[str, Any]:
    return dict.fromkeys(PARTS, word)
