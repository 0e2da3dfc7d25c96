"""A study's parts as the JSON that its file stores."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from dentview.domain.marks import Mark
from dentview.domain.readings import ImageFacts
from dentview.studies.protocol import Design, Protocol, Stimulus, Withheld
from dentview.workspace.encoding import decode_mark, decode_scale, encode_mark


def encode_marks(marks: Iterable[Mark]) -> str:
    return json.dumps([encode_mark(mark) for mark in marks])


def decode_marks(text: str) -> tuple[Mark, ...]:
    return tuple(map(decode_mark, json.loads(text)))


def decode_protocol(data: dict[str, Any]) -> Protocol:
    data.update(design=Design(data["design"]), methods=tuple(data["methods"]), scale=tuple(data["scale"]))
    return Protocol(**data)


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
    hidden = Withheld(model_marks=decode_marks(model_marks), **json.loads(withheld))
    return Stimulus(facts=ImageFacts(**facts), marks=decode_marks(marks), withheld=hidden, key=key, **data)
