"""Which images are trained on and which are held back. A patient's images always stay together."""

import hashlib
import zlib
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from dentview.domain.errors import DentviewError

LEFT_OUT_ONE_IN = 10
LEAST_FOLDS = 3


class Part(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"  # for choosing thresholds
    TEST = "test"


def is_left_out(group: str) -> bool:
    """Follows from the name alone, so that a patient stays on one side while a data set grows."""
    return zlib.crc32(group.encode(errors="replace")) % LEFT_OUT_ONE_IN == 0


def single_split(groups: Sequence[str]) -> list[Part]:
    return [Part.TEST if is_left_out(group) else Part.TRAINING for group in groups]


def fold_split(groups: Sequence[str], folds: int, fold: int, seed: int) -> list[Part]:
    """Fold `fold`, from 1, tests and the next validates. Six folds give the caries paper's 4:1:1."""
    sizes = Counter(groups)
    if not LEAST_FOLDS <= folds <= len(sizes):
        raise DentviewError(f"There must be at least {LEAST_FOLDS} folds, and no more than the {len(sizes)} patients.")

    def order(group: str) -> tuple[int, bytes]:
        return -sizes[group], hashlib.sha256(f"{seed} {group}".encode(errors="replace")).digest()

    filled, fold_of = [0] * folds, {}
    for group in sorted(sizes, key=order):
        fold_of[group] = filled.index(min(filled))
        filled[fold_of[group]] += sizes[group]
    parts = {fold - 1: Part.TEST, fold % folds: Part.VALIDATION}
    return [parts.get(fold_of[group], Part.TRAINING) for group in groups]
