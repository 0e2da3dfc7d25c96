"""The label definitions without which CVAT refuses annotations."""

import xml.etree.ElementTree as ET
from collections.abc import Iterable
from typing import Any

from dentview.domain.marks import Contact, Depth, GumPart, Jaw, Label, Position, Side, View
from dentview.exchange.annotations.labels import UNSET, Form, form_of

_TYPES = {Form.TAG: "tag", Form.POINT: "points", Form.LINE: "polyline", Form.AREA: "any"}  # polygon, box or mask
_TEXT: tuple[str, ...] = ()
_COMMON = dict.fromkeys(("certainty", "score", "text"), _TEXT)
_ATTRIBUTES: dict[Label, dict[str, Iterable[str]]] = {
    Label.VIEW: {"kind": View, "turns": "0123", "stretch": _TEXT},
    Label.FAULT: {"kind": _TEXT},
    Label.SAME_TEETH: {"id": _TEXT},
    Label.TOOTH: {"jaw": Jaw, "position": Position, "fdi": _TEXT},
    Label.CEJ: {"side": Side, "contact": Contact},
    Label.CREST: {"side": Side},
    Label.APEX: {"side": Side},
    Label.CARIES: {"depth": Depth},
    Label.CROWN: {"tooth": _TEXT},
    Label.GUM: {"site": _TEXT, "part": GumPart, "grade": "01234"},
}


def label_definitions() -> list[dict[str, Any]]:
    """As the Raw tab of CVAT's label editor takes them."""
    return [
        {
            "name": label.value,
            "type": _TYPES[form_of(label)],
            "attributes": [_attribute(*pair) for pair in (_ATTRIBUTES.get(label, {}) | _COMMON).items()],
        }
        for label in Label
    ]


def _attribute(name: str, choices: Iterable[str]) -> dict[str, Any]:
    values = [UNSET, *map(str, choices)] if choices else [""]
    kind = "select" if choices else "text"
    return {"name": name, "mutable": False, "input_type": kind, "default_value": values[0], "values": values}


def meta_node() -> ET.Element:
    meta = ET.Element("meta")
    task = ET.SubElement(meta, "task")
    _add_texts(task, {"name": "dentview", "mode": "annotation"})
    labels = ET.SubElement(task, "labels")
    for definition in label_definitions():
        label, attributes = ET.SubElement(labels, "label"), definition.pop("attributes")
        _add_texts(label, definition)
        holder = ET.SubElement(label, "attributes")
        for attribute in attributes:
            _add_texts(ET.SubElement(holder, "attribute"), attribute | {"values": "\n".join(attribute["values"])})
    return meta


def _add_texts(node: ET.Element, texts: dict[str, Any]) -> None:
    for tag, text in texts.items():
        ET.SubElement(node, tag).text = str(text)
