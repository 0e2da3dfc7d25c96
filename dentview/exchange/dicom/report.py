"""One image's findings as a structured measurement report (TID 1500)."""

from collections.abc import Iterator, Sequence
from typing import Any

import highdicom as hd
import shapely
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from dentview.clinical.bone_loss import Site, Stage, ToothBone
from dentview.clinical.caries import Lesion
from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import GumSite, summarise
from dentview.domain.geometry import polygons
from dentview.domain.marks import LANDMARKS, LINES, Label, Mark, having, parts_of
from dentview.exchange.dicom.codes import label_code, origin_code, own_code, sure_tooth_code
from dentview.exchange.dicom.objects import EQUIPMENT, MAKER, UTF_8, Subject, person_name, short_text, stable_uid

_SERIES_NUMBER = 902
_MM, _PERCENT, _DEGREES = Code("mm", "UCUM", "mm"), Code("%", "UCUM", "%"), Code("deg", "UCUM", "degrees")
_PIXELS = Code("{pixels}", "UCUM", "pixels")
_GRADE = Code("{0:4}", "UCUM", "range: 0:4")
Measure = tuple[Code, float | None, Code]
Verdict = tuple[Code, object]


def measurement_report(
    subject: Subject, findings: Findings, people: Sequence[str], figures: dict[str, tuple[float, str]]
) -> Dataset:
    """`figures` holds each length and angle as its value and unit, by the mark's id."""
    writer = _Groups(subject, findings)
    groups = [writer.whole_image()]
    for bone in findings.bone:
        groups += writer.tooth(bone)
    groups += map(writer.lesion, findings.lesions)
    groups += map(writer.gum, findings.gums)
    groups += (writer.ruler(mark, *figures[mark.id]) for mark in having(findings.marks, *LINES))
    first, *others = _observers(findings, people)
    context = hd.sr.ObservationContext(observer_person_context=first) if people else None
    context = context or hd.sr.ObservationContext(observer_device_context=first)
    for other in others:
        context.extend(other)
    procedure = (
        codes.SCT.PhotographyOfPatient if subject.header.get("Modality") == "XC" else codes.SCT.DentalRadiography
    )
    return hd.sr.ComprehensiveSR(
        [subject.header],
        hd.sr.MeasurementReport(context, procedure, groups),
        is_complete=True,
        series_description="dentview measurements",
        specific_character_set=UTF_8,
        **subject.identifiers(_SERIES_NUMBER),
        **EQUIPMENT,
    )


def _observers(findings: Findings, people: Sequence[str]) -> Iterator[hd.sr.ObserverContext]:
    for name in people:
        yield hd.sr.ObserverContext(codes.DCM.Person, hd.sr.PersonObserverIdentifyingAttributes(person_name(name)))
    models = sorted({f"{m.source.name} {m.source.model_version}" for m in findings.marks if m.source.is_model})
    for name in models or ([] if people else [MAKER]):
        device = hd.sr.DeviceObserverIdentifyingAttributes(stable_uid("model", name), short_text(name))
        yield hd.sr.ObserverContext(codes.DCM.Device, device)


class _Groups:
    def __init__(self, subject: Subject, findings: Findings) -> None:
        self._header, self._findings = subject.header, findings
        self._image = self._header.SOPClassUID, self._header.SOPInstanceUID

    def whole_image(self) -> Any:
        positioning = self._findings.positioning
        verdicts = [
            (own_code("view", "Kind of image"), self._findings.view),
            (own_code("scale", "Basis of the millimetres"), self._findings.facts.scale.basis),
            (own_code("positioning", "Positioning"), positioning and positioning.verdict),
            *((own_code("fault", "Fault"), fault) for fault in (positioning.faults if positioning else ())),
        ]
        gums = summarise(self._findings.gums)
        measures = [
            (own_code("inflamed_share", "Share of gum sites that are inflamed"), gums.inflamed_percent, _PERCENT),
            (own_code("mean_mgi", "Mean Modified Gingival Index"), gums.mean_grade, _GRADE),
        ]
        return self._group("Image", "image", None, measures, verdicts)

    def gum(self, site: GumSite) -> Any:
        mark, score = site.mark, site.mark.attributes.score
        measures: list[Measure] = [
            (own_code("mgi", "Modified Gingival Index"), site.grade, _GRADE),
            (codes.DCM.CertaintyOfFinding, score and 100 * score, _PERCENT),
        ]
        verdicts = [_origin(mark), (own_code("gum_state", "State of the gum"), site.state)]
        outline = mark.geometry.envelope.exterior
        return self._group(f"Gum {site.name or ''}", mark.id, outline, measures, verdicts, label_code(mark.label))

    def tooth(self, bone: ToothBone) -> list[Any]:
        mark = bone.tooth.mark
        sites = [site for site in bone.sites.values() if site.level_line]
        return [self._of_mark(mark, [], [_stage(bone.stage)]), *(self._site(bone, site) for site in sites)]

    def _site(self, bone: ToothBone, site: Site) -> Any:
        tooth, surface = bone.tooth.mark, self._findings.side_name(bone.tooth.mark.id, site.side)
        points = [mark for mark in parts_of(tooth, bone.tooth.parts, *LANDMARKS) if mark.attributes.side is site.side]
        measures = [
            (own_code("bone_level", "Distance from the CEJ to the crest"), site.level_mm, _MM),
            (own_code("rbl", "Radiographic bone loss"), site.percent, _PERCENT),
            (own_code("rbl_estimated", "Bone loss, estimated from a typical root"), site.estimated_percent, _PERCENT),
        ]
        verdicts = [_origin(*points), _stage(None if bone.not_staged else site.stage)]
        name = f"Bone level {self._findings.tooth_name(tooth.id)} {surface}"
        line = shapely.LineString(site.level_line)
        kind = own_code("bone_site", "Proximal bone level")
        return self._group(name, f"{tooth.id} {site.side}", line, measures, verdicts, kind, self._place(tooth, surface))

    def lesion(self, lesion: Lesion) -> Any:
        surface = lesion.surface and self._findings.side_name(lesion.mark.tooth_id, lesion.surface.side)
        score = lesion.mark.attributes.score
        verdicts: list[Verdict] = [
            (own_code("depth", "Depth of the lesion"), lesion.depth_caption),
            (own_code("severity", "Severity"), None if lesion.named else lesion.severity),
        ]
        certainty = (codes.DCM.CertaintyOfFinding, score and 100 * score, _PERCENT)
        return self._of_mark(lesion.mark, [certainty], verdicts, surface)

    def ruler(self, mark: Mark, value: float, unit: str) -> Any:
        name = codes.SCT.Angle if unit == "°" else codes.SCT.Length
        return self._of_mark(mark, [(name, value, {"mm": _MM, "px": _PIXELS, "°": _DEGREES}[unit])], [])

    def _of_mark(self, mark: Mark, measures: list[Measure], verdicts: list[Verdict], surface: str | None = None) -> Any:
        name = f"{mark.label.caption} {self._findings.tooth_name(mark.tooth_id or mark.id).strip('–')}"
        parts = polygons(mark.geometry)
        line = max(parts, key=lambda part: part.area).exterior if parts else mark.geometry
        place = self._place(mark, surface) if mark.tooth_id or mark.label is Label.TOOTH else None
        return self._group(name, mark.id, line, measures, [_origin(mark), *verdicts], label_code(mark.label), place)

    def _place(self, mark: Mark, surface: str | None) -> hd.sr.FindingSite:
        tooth = sure_tooth_code(self._findings, mark) or codes.SCT.Tooth
        return hd.sr.FindingSite(tooth, topographical_modifier=_word(surface) if surface else None)

    def _group(
        self,
        name: str,
        identity: str,
        line: Any,
        measures: Sequence[Measure],
        verdicts: Sequence[Verdict],
        kind: Code | None = None,
        place: hd.sr.FindingSite | None = None,
    ) -> Any:
        content: dict[str, Any] = {
            "tracking_identifier": hd.sr.TrackingIdentifier(stable_uid("mark", identity), short_text(name)),
            "finding_type": kind,
            "finding_sites": [place] if place else None,
            "measurements": [
                hd.sr.Measurement(code, round(value, 2), unit) for code, value, unit in measures if value is not None
            ],
            "qualitative_evaluations": [
                hd.sr.QualitativeEvaluation(code, value if isinstance(value, Code) else _word(str(value)))
                for code, value in verdicts
                if value is not None
            ],
        }
        if line is None:
            source = hd.sr.SourceImageForMeasurementGroup(*self._image)
            return hd.sr.MeasurementsAndQualitativeEvaluations(source_images=[source], **content)
        points = shapely.get_coordinates(line).clip(0, [self._header.Columns, self._header.Rows])
        region = hd.sr.ImageRegion("POLYLINE", points, hd.sr.SourceImageForRegion(*self._image))
        return hd.sr.PlanarROIMeasurementsAndQualitativeEvaluations(referenced_region=region, **content)


def _word(text: str) -> Code:
    return own_code(text[:16].strip(), text)


def _origin(*marks: Mark) -> Verdict:
    return own_code("origin", "Made by"), origin_code(marks)


def _stage(stage: Stage | None) -> Verdict:
    return own_code("stage", "Stage by radiographic bone loss"), None if stage is None else f"stage {stage.caption}"
