"""Keeping the boundaries fitted to people's labels."""

from collections.abc import Collection
from operator import attrgetter
from zlib import crc32

from annotate.decisions import Consensus
from annotate.glossing import cuts
from annotate.glossing.decided import is_gone_through
from annotate.segments import SegmentKey
from harvest.analysis.version import VERSION
from harvest.corpus import learned, tracks, videos
from harvest.corpus.learned import Refit
from harvest.corpus.store import Store

CHANGED = 0.15  # of the labels, before another refit is tried: each may cut the whole corpus again
MOST_TRACKS, MOST_FRAMES = 24, 40_000


def correction(store: Store) -> cuts.Correction | None:
    """The one that the corpus is cut with: its own, or else its first teacher's."""
    return _in_use(store, learned.refit(store, store.id))


def refitted(store: Store, consensus: Consensus) -> Refit:
    """The corpus's last refit, or a new one if its labels have changed enough. Nothing is stored."""
    running = {video.id for video in videos.every(store) if video.signers and not video.isolated}
    own = (key for key, status in consensus.status.items() if key.video in running and is_gone_through(key, status))
    keys = sorted(own, key=attrgetter("values"))
    labels = {crc32(repr(key.values).encode()): key for key in keys if consensus.status[key].boundaries == "person"}
    last = learned.refit(store, store.id)
    if not last or last.version != VERSION or 2 * len(labels.keys() & last.labels) < len(last.labels):
        last = Refit(VERSION)
    if len(labels) < cuts.FEWEST or len(labels.keys() ^ last.labels) <= CHANGED * len(last.labels):
        return last
    new = {labels[checksum] for checksum in labels.keys() - last.labels}
    excerpts = _excerpts(store, keys, {*labels.values()}, new)
    current = _in_use(store, last)
    found = cuts.refit([excerpt for own in excerpts.values() for excerpt in own], current)
    if found is current:
        return Refit(VERSION, last.videos, sorted(labels), last.correction)
    used = sorted({video for (video, _), own in excerpts.items() if own})
    return Refit(VERSION, used, sorted(labels), found.tobytes() if found else b"")


def _excerpts(
    store: Store, keys: list[SegmentKey], bounded: Collection[SegmentKey], new: Collection[SegmentKey]
) -> dict[tuple[str, int], list[cuts.Excerpt]]:
    """Of the tracks with most labels, each giving its share of the frames."""
    by_track: dict[tuple[str, int], list[SegmentKey]] = {}
    for key in keys:
        by_track.setdefault((key.video, key.signer), []).append(key)
    sizes = {track: sum(key in bounded for key in own) for track, own in by_track.items()}
    chosen = sorted((track for track in sizes if sizes[track]), key=lambda track: -sizes[track])[:MOST_TRACKS]
    found = {}
    for video, signer in sorted(chosen):
        own, signing = by_track[video, signer], tracks.load_signings(store.track_file(video))[signer - 1]
        automatic, fresh = {key.span for key in own if key not in bounded}, {key.span for key in own if key in new}
        spans = sorted({key.span for key in own})
        found[video, signer] = cuts.excerpts_of(signing, spans, automatic, fresh, MOST_FRAMES // len(chosen))
    return found


def _in_use(store: Store, own: Refit | None) -> cuts.Correction | None:
    refits = [own, *(learned.refit(store, corpus) for corpus in learned.TEACHERS.get(store))]
    kept = (one.correction for one in refits if one and one.version == VERSION and one.correction is not None)
    return cuts.Correction.frombytes(packed) if (packed := next(kept, b"")) else None
