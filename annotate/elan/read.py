"""Reading EAF."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import numpy as np
from lxml import etree

from segment.errors import HarvestError
from segment.track import Span

POSITION = ("ANNOTATION_ID", "ANNOTATION_REF", "PREVIOUS_ANNOTATION", "TIME_SLOT_REF1", "TIME_SLOT_REF2")


@dataclass(frozen=True, slots=True)
class ReadAnnotation:
    """An annotation. One that refers to a `parent` has that one's span."""

    id: str
    span: Span  # seconds on the file's own time line
    value: str
    parent: str | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)  # such as CVE_REF
    unaligned: tuple[bool, bool] = (False, False)  # whether its start and its end have no time of their own


@dataclass(frozen=True)
class ReadTier:
    """A tier with its annotations, in the file's order."""

    name: str
    participant: str
    annotator: str
    parent: str | None
    annotations: list[ReadAnnotation]
    type: str = ""


@dataclass(frozen=True)
class LinkedMedia:
    """A video that an ELAN file links to."""

    path: str  # on its author's machine, with forward slashes
    origin: float  # seconds of it that lie before the time line's 0

    @property
    def name(self) -> str:
        """The file's name, without its folder."""
        return PurePosixPath(self.path).name


@dataclass(frozen=True)
class Document:
    """An ELAN file: its XML, and what that holds."""

    path: Path
    root: etree._Element
    properties: dict[str, str]
    media: list[LinkedMedia]
    tiers: dict[str, ReadTier]


def parse(content: bytes) -> etree._Element:
    """The root element of some XML. Entities are left alone, so that it cannot pull in files from this machine."""
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def parse_xml(path: Path) -> etree._Element:
    """`parse` a file."""
    try:
        return parse(path.read_bytes())
    except etree.XMLSyntaxError as error:
        raise HarvestError(f"{path}: not well-formed XML ({error.msg})") from None


def read_eaf(path: Path) -> Document:
    """Read an ELAN file or template."""
    return as_document(parse_xml(path), path)


def as_document(root: etree._Element, path: Path) -> Document:
    """Read EAF that is parsed already. `path` is for messages, and for links that are relative to it."""
    if root.tag != "ANNOTATION_DOCUMENT" or root.find("HEADER") is None:
        raise HarvestError(f"{path}: not an ELAN file")
    try:
        media = [
            LinkedMedia(unquote(link.get("MEDIA_URL", "")).replace("\\", "/"), int(link.get("TIME_ORIGIN", 0)) / 1000)
            for link in root.iter("MEDIA_DESCRIPTOR")
            if not link.get("MIME_TYPE", "").startswith("audio")
        ]
        spans, untimed = _spans(root), set(root.xpath("TIME_ORDER/*[not(@TIME_VALUE)]/@TIME_SLOT_ID"))
        tiers = [_tier(tier, spans, untimed) for tier in root.iter("TIER")]
    except (KeyError, ValueError, RecursionError) as error:
        raise HarvestError(f"{path}: a time or a reference in it is broken ({error})") from None
    properties = {entry.get("NAME", ""): entry.text or "" for entry in root.iter("PROPERTY")}
    return Document(path, root, properties, media, {tier.name: tier for tier in tiers})


def _spans(root: etree._Element) -> dict[str, Span]:
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
    times = {name: int(value) / 1000 for name, value in slots.items() if value is not None}
    spans: dict[str, Span] = {}
    for tier in root.iter("TIER"):
        timed = {
            a.get("ANNOTATION_ID"): (a.get("TIME_SLOT_REF1"), a.get("TIME_SLOT_REF2"))
            for a in tier.iter("ALIGNABLE_ANNOTATION")
        }
        chain = list(dict.fromkeys(slot for ends in timed.values() for slot in ends))
        # Slots without a time share out the stretch between their neighbours, as ELAN shows them.
        known = [index for index, slot in enumerate(chain) if slot in times]
        for index, slot in enumerate(chain):
            if slot not in times and slots[slot] is None:
                times[slot] = round(float(np.interp(index, known, [times[chain[at]] for at in known])), 3)
        spans |= {identifier: Span(times[start], times[end]) for identifier, (start, end) in timed.items()}
    parents = {a.get("ANNOTATION_ID"): a.get("ANNOTATION_REF") for a in root.iter("REF_ANNOTATION")}

    def span_of(identifier: str) -> Span:
        return spans[identifier] if identifier in spans else span_of(parents[identifier])

    return spans | {identifier: span_of(identifier) for identifier in parents}


def _tier(tier: etree._Element, spans: dict[str, Span], untimed: set[str]) -> ReadTier:
    annotations = []
    for element in tier.iter("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
        own, value = dict(element.items()), next(element.iterchildren("ANNOTATION_VALUE"), None)
        identifier, parent, _, start, end = (own.pop(name, None) for name in POSITION)
        text = "" if value is None else unicodedata.normalize("NFC", (value.text or "").strip())
        ends = start in untimed, end in untimed
        annotations.append(ReadAnnotation(identifier, spans[identifier], text, parent, own, ends))
    people = tier.get("PARTICIPANT", ""), tier.get("ANNOTATOR", "")
    return ReadTier(
        tier.get("TIER_ID", ""), *people, tier.get("PARENT_REF"), annotations, tier.get("LINGUISTIC_TYPE_REF")
    )
