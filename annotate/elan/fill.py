"""Putting signs and other annotations on the tiers of a document, and recording what went where."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

from lxml import etree

from annotate.edits.hands import hand_spans
from annotate.edits.history import is_hidden
from annotate.edits.model import GLOSS, NOTE, TIER, Version
from annotate.elan import definitions, write
from annotate.elan.lanes import ATTRIBUTES, Lane, Layout, shifted
from annotate.elan.read import as_document, parse
from annotate.elan.record import Record, read_record
from annotate.elan.write import Annotation
from annotate.text import fold_name
from cluster.timeline import Timeline
from segment.track import Hand, Span


class Filler:
    """Fills a document: an empty one, a template, or someone's own file, whose annotations stay as they are.

    Parameters
    ----------
    offsets
        For each video, its time in seconds at the time line's 0. What lies before that is left out.
    vocabularies
        The parsed ECV files that the document links to, by their EXT_REF_ID.
    """

    def __init__(self, root: etree._Element, offsets: Mapping[str, float], vocabularies: Mapping[str, etree._Element]):
        self.writer, self.given = write.Writer(root), as_document(root, Path())
        self.lanes: dict[str, Lane] = {}
        self.videos = list(offsets)
        self._offsets, self._fields, self._signs = offsets, dict[str, str](), dict[str, Version]()
        self._deleted: list[Version] = []
        self._dependent: dict[tuple[str, str], str] = {}  # by parent and field
        self._layers: dict[str, list[str]] = {}
        self._ends: dict[str, int] = {}
        self._external = vocabularies
        self._vocabulary = cache(lambda tier: definitions.vocabulary_ids(root, tier, vocabularies))

    def add_lane(self, lane: Lane, name: str, participant: str, glosses: Mapping[str, str]) -> str:
        """The tier that serves a lane. If there is none, one is added that offers `glosses`, with their meanings."""
        if not (found := self._tier_for(lane, lane.hand)):
            kind = definitions.offer_glosses(self.writer.root, glosses)
            found = self.writer.add_tier(name, LINGUISTIC_TYPE_REF=kind, PARTICIPANT=participant)
            self.lanes[found] = lane
        return found

    def _tier_for(self, wanted: Lane, hand: Hand) -> str:
        found = (
            name
            for name, lane in self.lanes.items()
            if (lane.video, lane.level, lane.tier) == (wanted.video, wanted.level, wanted.tier)
            and (lane.is_peoples or lane.signer == wanted.signer)
            and (lane.hand == hand or not lane.states_hand)
        )
        return next(found, "")

    def put(self, versions: Iterable[Version], seen: Callable[[Version, str], tuple[str, ...]]) -> None:
        """Write each version on the tiers of its lane. Those that overlap go to further tiers ("name 2").

        Where the given file has an annotation, nothing is written. One with a version's very span is that version,
        and `seen` says which of its edits someone sees who reads the annotation's value.
        """
        placed: dict[str, list[tuple[Span, Version, bool]]] = {}
        tier_for = cache(
            lambda video, signer, level, tier, hand: self._tier_for(Lane(video, signer, level, tier=tier), hand)
        )
        for version in versions:
            key, lane = version.key, version.lane
            spans, offset = (
                {tier_for(*lane, hand): s for hand, s in hand_spans(version).items()},
                self._offsets[key.video],
            )
            if is_hidden(version):
                self._deleted.append(version)
            elif key.start >= offset and "" not in spans:
                for at, (tier, span) in enumerate(spans.items()):
                    placed.setdefault(tier, []).append(
                        (shifted(span if len(spans) > 1 else key.span, -offset), version, not at)
                    )
        for tier, items in placed.items():
            given = {a.span: a for a in self.given.tiers[tier].annotations} if tier in self.given.tiers else {}
            taken = self._taken(self.lanes[tier])
            for span, version, with_notes in sorted(items, key=lambda item: (item[0].start, item[0].end)):
                if given and span in given:
                    self._signs[given[span].id] = replace(version, saw=seen(version, given[span].value))
                elif not (taken and any(span.overlap(other) for other in taken.near(span))):
                    self._add(self._layer(tier, span), span, version, with_notes=with_notes)

    def _taken(self, lane: Lane) -> Timeline[Span] | None:
        """The given annotations that leave no room in a lane, if any. One hand's sign leaves none for the other."""
        names = (name for name, other in self.lanes.items() if replace(other, hand=lane.hand) == lane)
        spans = [one.span for name in names if name in self.given.tiers for one in self.given.tiers[name].annotations]
        found = Timeline[Span]()
        for span in spans:
            found.add(span, span)
        return found if spans else None

    def _layer(self, tier: str, span: Span) -> str:
        layers, (start, end) = self._layers.setdefault(tier, [tier]), write.milliseconds(span)
        if not (free := next((name for name in layers if self._ends.get(name, 0) <= start), "")):
            layers.append(free := self.writer.add_tier(tier, **self.writer.tiers[tier].attrib))
            self.lanes[free] = self.lanes[tier]
        self._ends[free] = end
        return free

    def _add(self, tier: str, span: Span, version: Version, *, with_notes: bool) -> None:
        lane, offset = self.lanes[tier], self._offsets[version.key.video]
        value, vocabulary = version.values.get(lane.field, ""), self._vocabulary(tier)
        attributes = json.loads(text) if (text := version.values.get(ATTRIBUTES)) else {}
        if value and not lane.tier and (entry := vocabulary.get(value) or vocabulary.get(fold_name(value))):
            attributes = {"CVE_REF": entry}
        nodes = {}
        if written := {name: text for name, text in version.values.items() if text and name != lane.field}:
            nodes = {name: json.loads(text) for name, text in written.items() if name.startswith(TIER)}
            nodes |= {n: [{"value": text}] for n, text in written.items() if with_notes and n.startswith((NOTE, GLOSS))}
        annotation = Annotation(value, span, attributes, self._children(tier, nodes, span, offset))
        self._signs[self.writer.add(tier, annotation)] = version

    def _children(
        self, tier: str, nodes: Mapping[str, Sequence[Mapping[str, Any]]], whole: Span, offset: float
    ) -> dict[str, list[Annotation]]:
        children = {}
        for name, own in nodes.items():
            if below := self._below(tier, name):
                spans = _fitted([shifted(Span(*n["span"]), -offset) for n in own if "span" in n], whole)
                children[below] = [
                    Annotation(
                        node["value"],
                        span,
                        node.get("attributes", {}),
                        self._children(below, node.get("children", {}), span or whole, offset),
                        node.get("unaligned", (False, False)),
                    )
                    for node, span in zip_longest(own, spans)
                ]
        return children

    def _below(self, tier: str, field: str) -> str:
        """The dependent tier for a field. Empty for one of people's own that belongs below another tier."""
        if (tier, field) not in self._dependent:
            tiers, name = self.writer.tiers, field.removeprefix(TIER)
            parent = tiers[name].get("PARENT_REF") if name in tiers else None
            if not field.startswith(TIER):
                links = {"LINGUISTIC_TYPE_REF": write.DEPENDENT, "PARTICIPANT": tiers[tier].get("PARTICIPANT", "")}
                name = self.writer.add_tier(f"{tier} {field.removeprefix(NOTE)}", PARENT_REF=tier, **links)
            elif tier in self._layers.get(parent or "", [])[1:] or self._fields.get(tier) == f"{TIER}{parent}":
                name = self.writer.add_tier(name, **{**tiers[name].attrib, "PARENT_REF": tier})
            elif parent != tier:
                name = ""
            self._dependent[tier, field] = name
            self._fields |= {name: field} if name and field != f"{TIER}{name}" else {}
        return self._dependent[tier, field]

    def job(self, versions: Sequence[Version]) -> Callable[[], bytes]:
        """`put` and `finish` in one, for a document without annotations. Any process can do it."""
        external = {name: etree.tostring(root) for name, root in self._external.items()}
        return partial(_filled, etree.tostring(self.writer.root), self._offsets, external, self.lanes, versions)

    def finish(self) -> bytes:
        """The file, with the record of what we wrote. It adds to a record that the given file has."""
        self.writer.finish()
        tiers = as_document(self.writer.root, Path()).tiers

        def in_a_lane(name: str | None) -> bool:
            return name in self.lanes or (name in tiers and in_a_lane(tiers[name].parent))

        old = read_record(self.given) or Record(Layout({}, {}), {}, {})
        layout = Layout(
            {**self.lanes, **old.layout.lanes},
            {**self._offsets, **old.layout.offsets},
            {**self._fields, **old.layout.fields},
        )
        written = {name: tier for name, tier in tiers.items() if in_a_lane(name)} | dict(old.tiers)
        origins = {**{linked.name: linked.origin for linked in self.given.media}, **old.origins}
        record = Record(layout, written, {**self._signs, **old.signs}, [*self._deleted, *old.deleted], origins)
        record.save(self.writer.root)
        return write.to_bytes(self.writer.root)


def _filled(
    empty: bytes,
    offsets: Mapping[str, float],
    vocabularies: Mapping[str, bytes],
    lanes: Mapping[str, Lane],
    versions: Sequence[Version],
) -> bytes:
    filler = Filler(parse(empty), offsets, {name: parse(content) for name, content in vocabularies.items()})
    filler.lanes |= lanes
    filler.put(versions, lambda version, _: version.saw)
    return filler.finish()


def _fitted(spans: list[Span], whole: Span) -> list[Span]:
    """Parts within their whole, which one person may have moved while another worked on the parts."""
    if not spans or (whole.start <= spans[0].start and spans[-1].end <= whole.end):
        return spans
    scale = whole.duration / (spans[-1].end - spans[0].start)
    return [Span(*(whole.start + (time - spans[0].start) * scale for time in (s.start, s.end))) for s in spans]
