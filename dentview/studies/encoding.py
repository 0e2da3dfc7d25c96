"""A study's parts as the JSON that its file stores."""

import json
from collections.abc import Container, Iterable
from dataclasses import asdict, replace
from typing import Any

from dentview.domain.declared import as_declared
from dentview.domain.marks import Mark
from dentview.domain.readings import ImageFacts
from dentview.exchange.annotations.soundness import check_marks
from dentview.studies.protocol import Design, Phase, Protocol, Stimulus, Withheld
from dentview.studies.verdicts import PARTS
from dentview.workspace.encoding import decode_mark, decode_scale, encode_mark


def encode_marks(marks: Iterable[Mark]) -> str:
    return json.dumps([encode_mark(mark) for mark in marks])


def decode_marks(text: str) -> tuple[Mark, ...]:
    check_marks(marks := tuple(map(decode_mark, json.loads(text))))
    return marks


def decode_protocol(data: dict[str, Any]) -> Protocol:
    data.update(design=Design(data["design"]), methods=tuple(data["methods"]), scale=tuple(data["scale"]))
    if data["seed"] < 0:
        raise ValueError("its seed is negative")
    return as_declared(Protocol(**data))


def check_choices(choices: dict[str, Any], phase: str, protocol: Protocol) -> None:
    """Raises ValueError or KeyError unless an observer could have chosen this."""
    allowed: dict[str, dict[str, Container[Any]]] = {
        Phase.SCORING: {"score": range(1, len(protocol.scale) + 1)},
        Phase.STAGING: {"stage": (None, *range(5))},
    }
    if not all(choices[name] in values for name, values in allowed.get(phase, {}).items()):
        raise ValueError("an answer is off its scale")
    if phase == Phase.DIAGNOSIS and not all(isinstance(choices[part], str) for part in PARTS):
        raise ValueError("a diagnosis is not in words")


def encode_stimulus(stimulus: Stimulus) -> tuple[str, str, str, str, str]:
    withheld = stimulus.withheld
    about = {name: getattr(stimulus, name) for name in ("image", "practice", "drawn", "case", "age")}
    return (
        stimulus.key,
        json.dumps(about | {"facts": asdict(stimulus.facts)}),
        encode_marks(stimulus.marks),
        json.dumps({"method": withheld.method, "model_seconds": withheld.model_seconds}),
        encode_marks(withheld.model_marks),
    )


def decode_stimulus(key: str, about: str, marks: str, withheld: str, model_marks: str) -> Stimulus:
    data = json.loads(about)
    facts = data.pop("facts")
    facts |= {"scale": decode_scale(facts["scale"]), "coded_teeth": tuple(facts["coded_teeth"])}
    bare = as_declared(Stimulus(facts=ImageFacts(**facts), withheld=Withheld(**json.loads(withheld)), key=key, **data))
    if min(bare.facts.width, bare.facts.height) < 1:
        raise ValueError("a picture has no size")
    return replace(
        bare, marks=decode_marks(marks), withheld=replace(bare.withheld, model_marks=decode_marks(model_marks))
    )
