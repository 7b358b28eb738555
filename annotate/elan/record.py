"""What we wrote into a file, kept in its header, so that an import can tell what a person has changed."""

import base64
import hashlib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from lxml import etree

from annotate.edits.model import EXISTS, GLOSS, NO, NOTE, Version
from annotate.elan import write
from annotate.elan.lanes import LYRICS, Lane, Layout, shifted
from annotate.elan.read import Document, LinkedMedia, ReadAnnotation, ReadTier
from annotate.segments import SegmentKey
from segment.errors import HarvestError
from segment.track import Span

PROPERTY = "harvest.written"


@dataclass(frozen=True)
class Record:
    """A file as we wrote it."""

    layout: Layout
    tiers: Mapping[str, ReadTier]  # those with a lane, and those that depend on them
    signs: Mapping[str, Version]  # by annotation id; of their values only the gloss
    deleted: Sequence[Version] = ()
    origins: Mapping[str, float] = field(default_factory=dict)  # the TIME_ORIGIN of each linked file, by its name
    first_format: bool = False  # of release 0.2.0, which records neither signs' ids nor dependent tiers

    def offset_now(self, video: str, media: Sequence[LinkedMedia]) -> float:
        """A video's time at the time line's 0, after someone may have set another offset for its `media`."""
        if not media:
            return self.layout.offsets[video]
        written = self.origins.get(media[0].name, next(iter(self.origins.values()), 0.0))
        return round(self.layout.offsets[video] + media[0].origin - written, 3)

    def save(self, root: etree._Element) -> None:
        """Put it in the document's header."""
        content = {
            "format": 2,
            "offsets": self.layout.offsets,
            "origins": self.origins,
            "lanes": {name: asdict(lane) for name, lane in self.layout.lanes.items()},
            "fields": self.layout.fields,
            "tiers": [
                [t.name, t.annotator, t.parent, t.type, [*map(_flat, t.annotations)]] for t in self.tiers.values()
            ],
            "signs": {name: _listed(version) for name, version in self.signs.items()},
            "deleted": [*map(_listed, self.deleted)],
        }
        packed = zlib.compress(json.dumps(content, check_circular=False).encode(), zlib.Z_BEST_SPEED)
        write.set_property(root, PROPERTY, base64.b64encode(packed).decode())


def read_record(document: Document) -> Record | None:
    """The record in a file's header. None in a file that is not ours."""
    if PROPERTY not in document.properties:
        return None
    try:
        content = json.loads(zlib.decompress(base64.b64decode(document.properties[PROPERTY])))
        return _second_format(content) if "format" in content else _first_format(content)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise HarvestError(f"{document.path}: its header property {PROPERTY} is damaged") from None


def fingerprint(document: Document) -> str:
    """The same for all copies of one file that we wrote, whatever people have done to them."""
    return hashlib.sha256(document.properties[PROPERTY].encode()).hexdigest()[:16]


def _flat(a: ReadAnnotation) -> list[Any]:
    return [a.id, a.span.start, a.span.end, a.value, a.parent, a.attributes, a.unaligned]


def _listed(version: Version) -> list[Any]:
    return [version.sign, version.key.values, version.tier, version.saw, version.values.get(GLOSS, "")]


def _second_format(content: dict[str, Any]) -> Record:
    def version(sign: str, key: list[Any], tier: str, saw: list[str], gloss: str) -> Version:
        return Version(SegmentKey(*key), {GLOSS: gloss}, sign, tuple(saw), tier)

    tiers = {
        name: ReadTier(
            name,
            "",
            annotator,
            parent,
            [ReadAnnotation(a[0], Span(*a[1:3]), a[3], a[4], a[5], (*a[6],)) for a in own],
            kind,
        )
        for name, annotator, parent, kind, own in content["tiers"]
    }
    layout = Layout(
        {name: Lane(**lane) for name, lane in content["lanes"].items()}, content["offsets"], content["fields"]
    )
    deleted = [replace(version(*one), values={EXISTS: NO}) for one in content["deleted"]]
    return Record(
        layout, tiers, {name: version(*one) for name, one in content["signs"].items()}, deleted, content["origins"]
    )


def _first_format(content: dict[str, Any]) -> Record:
    video, origin, lanes, tiers, signs = content["video"], content["origin"], {}, {}, {}
    for name, (holds, found) in content["tiers"].items():
        lane = Lane(video, 0, tier=LYRICS)
        if holds:
            signer, level, hand = holds
            lane = Lane(
                video, signer, level, hand, level != "phrase", field=f"{NOTE}code" if level == "phoneme" else GLOSS
            )
        own = []
        for start, end, value in found:
            key = lane.key(Span(start / 1000, end / 1000))
            own.append(ReadAnnotation(f"{name} {start}", shifted(key.span, -origin), value))
            sign = f"{key.id} {lane.tier}".strip()
            signs[own[-1].id] = Version(key, {GLOSS: value}, sign, tier=lane.tier)
        lanes[name], tiers[name] = lane, ReadTier(name, "", "", None, own, write.TIMED)
    return Record(Layout(lanes, {video: origin}), tiers, signs, origins={"": origin}, first_format=True)
