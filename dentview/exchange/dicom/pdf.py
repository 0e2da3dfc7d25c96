"""A report as an encapsulated PDF."""

from datetime import datetime

from pydicom import Dataset, uid

from dentview.exchange.dicom.objects import (
    EQUIPMENT,
    MAKER,
    PATIENT_AND_STUDY,
    Subject,
    new_dataset,
    set_elements,
    short_text,
)

_SERIES_NUMBER = 904


def encapsulated_pdf(subject: Subject, title: str, content: bytes) -> Dataset:
    names, now = subject.identifiers(_SERIES_NUMBER), datetime.now()
    dataset = new_dataset(uid.EncapsulatedPDFStorage, names["sop_instance_uid"])
    for keyword in (*PATIENT_AND_STUDY, "StudyInstanceUID"):
        dataset.add(subject.header[keyword])
    set_elements(
        dataset,
        {
            "Modality": "DOC",
            "SeriesInstanceUID": names["series_instance_uid"],
            "SeriesNumber": _SERIES_NUMBER,
            "SeriesDescription": "dentview reports",
            "InstanceNumber": 1,
            "Manufacturer": MAKER,
            "SoftwareVersions": EQUIPMENT["software_versions"],
            "ConversionType": "WSD",
            "ContentDate": f"{now:%Y%m%d}",
            "ContentTime": f"{now:%H%M%S}",
            "AcquisitionDateTime": "",
            "BurnedInAnnotation": "YES",
            "DocumentTitle": short_text(title, 1000),
            "ConceptNameCodeSequence": [],
            "MIMETypeOfEncapsulatedDocument": "application/pdf",
            "EncapsulatedDocument": content + b"\0" * (len(content) % 2),
            "EncapsulatedDocumentLength": len(content),
        },
    )
    return dataset
