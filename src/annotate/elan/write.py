"""Writing EAF."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from lxml import etree

from segment.track import Span

XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
TIMED, DEPENDENT = "harvest-span", "harvest-note"
NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Annotation:
    span: Span
    value: str
    notes: tuple[tuple[str, str], ...] = ()  # (kind, text): each kind gets a dependent tier


@dataclass(frozen=True)
class Tier:
    name: str
    participant: str
    annotations: Sequence[Annotation]


@dataclass(frozen=True)
class Media:
    url: str
    relative_url: str
    mime_type: str


def new_document(date: str, media: Media | None, properties: dict[str, str]) -> etree._Element:
    root = etree.Element(
        "ANNOTATION_DOCUMENT",
        {"AUTHOR": "sign-harvest", "DATE": date, "FORMAT": "3.0", "VERSION": "3.0"},
        nsmap={"xsi": XSI},
    )
    root.set(f"{{{XSI}}}noNamespaceSchemaLocation", SCHEMA)
    header = _element(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if media:
        urls = {"MEDIA_URL": media.url, "RELATIVE_MEDIA_URL": media.relative_url}
        _element(header, "MEDIA_DESCRIPTOR", MIME_TYPE=media.mime_type, **urls)
    for name, value in properties.items():
        _element(header, "PROPERTY", value, NAME=name)
    _element(root, "TIME_ORDER")
    return root


def add_tiers(root: etree._Element, tiers: Iterable[Tier]) -> None:
    """Annotations that overlap go to further tiers ("name 2"), since one tier may not hold them."""
    numbers = count(1)
    slots: list[tuple[int, etree._Element, str]] = []
    for tier in tiers:
        for index, layer in enumerate(_layers(tier.annotations), 1):
            name = tier.name if index == 1 else f"{tier.name} {index}"
            parent = _element(root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=TIMED, PARTICIPANT=tier.participant)
            notes: dict[str, list[tuple[str, str]]] = {}
            for annotation in layer:
                identifier = f"a{next(numbers)}"
                element = _annotation(parent, "ALIGNABLE_ANNOTATION", annotation.value, ANNOTATION_ID=identifier)
                start, end = milliseconds(annotation.span)
                slots += [(start, element, "TIME_SLOT_REF1"), (end, element, "TIME_SLOT_REF2")]
                for kind, text in annotation.notes:
                    notes.setdefault(kind, []).append((identifier, text))
            for kind, texts in notes.items():
                links = {
                    "PARENT_REF": name,
                    "LINGUISTIC_TYPE_REF": DEPENDENT,
                    "PARTICIPANT": tier.participant,
                }
                child = _element(root, "TIER", TIER_ID=f"{name} {kind}", **links)
                for target, text in (note for note in texts if note[1]):
                    _annotation(
                        child,
                        "REF_ANNOTATION",
                        text,
                        ANNOTATION_ID=f"a{next(numbers)}",
                        ANNOTATION_REF=target,
                    )

    order = root.find("TIME_ORDER")
    for index, (time, element, end_name) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        _element(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{index}", TIME_VALUE=str(time))
        element.set(end_name, f"ts{index}")
    _element(root.find("HEADER"), "PROPERTY", str(next(numbers) - 1), NAME="lastUsedAnnotationId")
    _element(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=TIMED, TIME_ALIGNABLE="true")
    association = "Symbolic_Association"
    _element(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=DEPENDENT, TIME_ALIGNABLE="false", CONSTRAINTS=association)
    _element(root, "CONSTRAINT", STEREOTYPE=association, DESCRIPTION="1-1 association with a parent annotation")


def to_bytes(root: etree._Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


def milliseconds(span: Span) -> tuple[int, int]:
    """ELAN needs whole numbers, and a length."""
    start = max(0, round(float(span.start) * 1000))
    return start, max(start + 1, round(float(span.end) * 1000))


def _layers(annotations: Sequence[Annotation]) -> list[list[Annotation]]:
    layers: list[list[Annotation]] = [[]]
    for annotation in sorted(annotations, key=lambda annotation: annotation.span):
        start, _ = milliseconds(annotation.span)
        free = next((layer for layer in layers if not layer or milliseconds(layer[-1].span)[1] <= start), None)
        if free is None:
            layers.append(free := [])
        free.append(annotation)
    return layers


def _annotation(tier: etree._Element, kind: str, value: str, **attributes: str) -> etree._Element:
    element = etree.SubElement(etree.SubElement(tier, "ANNOTATION"), kind, attributes)
    etree.SubElement(element, "ANNOTATION_VALUE").text = NOT_XML.sub("\ufffd", value)
    return element


def _element(parent: etree._Element, tag: str, text: str | None = None, **attributes: str) -> etree._Element:
    element = etree.SubElement(parent, tag, {name: NOT_XML.sub("\ufffd", v) for name, v in attributes.items()})
    element.text = text and NOT_XML.sub("\ufffd", text)
    return element
