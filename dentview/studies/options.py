"""The choices that an analysis leaves open."""

from dataclasses import dataclass

PAPER_OVERLAP = 0.1


@dataclass(frozen=True)
class Options:
    overlap: float = PAPER_OVERLAP  # from which a mark hits a lesion
    exchangeable: bool = False  # GEE's working correlation, instead of independence
    threshold: float | None = None  # the rating from which a case is called diseased
    seed: int = 1  # of a spreadsheet's resamples; a study has its own
    encoding: str = "utf-8-sig"
