"""What a study asks, of whom, and on which pictures. All of it is fixed at set-up."""

from dataclasses import dataclass, field
from enum import StrEnum

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark, new_id
from dentview.domain.readings import ImageFacts
from dentview.studies.scores import MOST_METHODS, MOST_OBSERVERS
from dentview.studies.statistics.grading import POOLED, WEIGHTED_EQUALLY

PAPER_SCALE = ("Poor", "Reasonable", "Good", "Very high")
PAPER_DICE = 0.84
MOST_GRADES = 9  # one key each
PANEL = ""  # who answers in the consensus
SEVERITIES = ("initial", "moderate", "extensive")


class Phase(StrEnum):
    SCORING = "scoring"
    UNAIDED = "unaided reading"
    AIDED = "aided reading"
    CONSENSUS = "consensus"
    CALIBRATION = "calibration"
    STAGING = "staging"
    MEASURING = "measuring"
    DIAGNOSIS = "diagnosis"

    @property
    def is_revisable(self) -> bool:
        """Every other answer is locked once given."""
        return self in (Phase.SCORING, Phase.CONSENSUS)


class Design(StrEnum):
    QUALITY = "image quality"
    CARIES = "caries with and without the model"
    BONE_LEVEL = "bone-level agreement"

    @property
    def phases(self) -> tuple[Phase, ...]:
        """What each observer goes through, in order."""
        return {
            Design.QUALITY: (Phase.SCORING,),
            Design.CARIES: (Phase.UNAIDED, Phase.AIDED),
            Design.BONE_LEVEL: (Phase.CALIBRATION, Phase.STAGING, Phase.MEASURING, Phase.DIAGNOSIS),
        }[self]


@dataclass(frozen=True)
class Protocol:
    design: Design
    title: str
    question: str
    observers: dict[str, str]  # each name's group
    seed: int
    methods: tuple[str, ...] = ()
    scale: tuple[str, ...] = PAPER_SCALE  # from score 1, the worst
    washout_days: int = 0
    least_dice: float = PAPER_DICE
    id: str = field(default_factory=new_id)

    def __post_init__(self) -> None:
        problems = {
            "Give the study a title and a question.": not (self.title.strip() and self.question.strip()),
            f"Name between 1 and {MOST_OBSERVERS} observers.": not 1 <= len(self.observers) <= MOST_OBSERVERS,
            "Every observer needs a name.": PANEL in self.observers,
            "A group cannot have the name of an overall result.": {POOLED, WEIGHTED_EQUALLY}
            & {*self.observers.values()},
            f"A scale has between 2 and {MOST_GRADES} grades.": not 2 <= len(self.scale) <= MOST_GRADES,
            f"A study compares at most {MOST_METHODS} methods.": len(self.methods) > MOST_METHODS,
            "Two methods have the same name.": len({name.casefold() for name in self.methods}) < len(self.methods),
        }
        for problem, present in problems.items():
            if present:
                raise DentviewError(problem)


@dataclass(frozen=True, eq=False)
class Withheld:
    """What no observer's copy holds."""

    method: str | None = None
    model_marks: tuple[Mark, ...] = ()
    model_seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Stimulus:
    image: int  # from 1; the same for every method's version of it
    facts: ImageFacts
    practice: bool = False
    drawn: bool = False
    case: int = 0
    age: int | None = None
    marks: tuple[Mark, ...] = ()  # what reading needs: the model's lesions, or the teeth to be asked about
    withheld: Withheld = Withheld()
    key: str = field(default_factory=new_id)
