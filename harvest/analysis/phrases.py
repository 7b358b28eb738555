"""Phrases across the whole corpus."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Any
from zlib import crc32

import numpy as np

from annotate.decisions import Consensus
from annotate.glossing.decided import phrase_segments
from annotate.segments import SegmentKey
from cluster import phrases, repeats
from cluster.repeats import Match, Stretch
from cluster.updating import extended, kept_numbers
from harvest.analysis.clustering import as_numbers, first_free, note_numbers
from harvest.analysis.songs import songs
from harvest.base.errors import HarvestError, cause
from harvest.base.files import digest
from harvest.base.workers import Workers
from harvest.corpus import segments, settings, windows
from harvest.corpus.settings import Stored
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from segment.motion import centroids
from segment.normalise import Signing
from segment.phonemes import Phoneme
from segment.track import Array
from segment.windows import windows as cut_windows

# Raise these when the results change: of one track's repeats, and of the phrases made from them.
REPEATS_VERSION, PHRASES_VERSION = 3, 5
WORTH_WORKERS, IN_A_JOB = 1000, 20  # pairs of minutes
KEPT_WINDOWS = 1_000_000  # in memory, of 450 bytes each

SEARCHED = Stored[dict[str, str]]("searched for phrases", {})  # by video: its `description` at the time
FOUND = Stored[list[list[Any]]]("phrases", [])  # the machine's, before people's decisions


def track_windows(signing: Signing, phonemes: Sequence[Phoneme] | None) -> windows.TrackWindows | None:
    """What is kept of a track. Given its dominant hand's `phonemes`, repeats are found as in the paper."""
    if not len(found := cut_windows(signing)):
        return None
    within = repeats.repeats_within(found) if phonemes is None else repeats.chain_phonemes(phonemes)
    return windows.TrackWindows(
        replace(found, vectors=found.vectors.astype(windows.STORED)), within, centroids(signing)
    )


def descriptions(store: Store, videos: Mapping[str, VideoRecord]) -> dict[str, str]:
    """For each video, a text that changes with its song, its lyrics and the names of its signers."""
    found = {}
    for name, video in videos.items():
        lyrics = crc32(path.read_bytes()) if (path := store.videos / video.lyrics).is_file() else None
        found[name] = digest([video.song, lyrics, [video.name_of(n) for n in range(1, video.signers + 1)]])
    return found


def find_phrases(
    store: Store,
    videos: Mapping[str, VideoRecord],
    keys: Sequence[SegmentKey],
    near: tuple[Array, Array] | None,
    workers: Workers,
    only: Collection[str] | None = None,
) -> list[list[SegmentKey]]:
    """Best first. `keys` are the signs, and `near` their neighbours; without it, only repeats within a track.

    With `only`, the search starts from these videos alone.
    """
    held = windows.tracks(store)
    names, lengths = list(held), [count for count, _ in held.values()]
    load = lru_cache(max(8, KEPT_WINDOWS // max(lengths, default=1)))(lambda track: windows.load(store, names[track]))
    wanted = {track for track, (video, _) in enumerate(names) if only is None or video in only}
    matches = [
        Match(Stretch(track, found.one), Stretch(track, found.other), found.score)
        for track, (_, within) in enumerate(held.values())
        for found in (within if track in wanted else [])
    ]
    versions = []
    if near and names:
        number = {name: index for index, name in enumerate(names)}
        tracks = np.array([number.get((key.video, key.signer), -1) for key in keys], dtype=int)
        tiles = repeats.likely_tiles(tracks, np.array([key.start for key in keys]), *near)
        sung = any(videos[video].song or videos[video].lyrics for video in (videos if only is None else only))
        for song in songs(store, videos.values()).values() if sung else []:
            own = ((video.id, signer) for video in song for signer in range(1, video.signers + 1))
            versions.append(sorted(number[name] for name in own if name in number))
            tiles |= repeats.cover_tiles(versions[-1], lengths)
        tiles = {tile for tile in tiles if tile[0] in wanted or tile[2] in wanted}
        few = len(tiles) < WORTH_WORKERS
        matches += _between(repeats.tile_pairs(load, lengths, tiles), workers.unless_sooner_here(few))
    found = (
        phrases.join_matches(matches) if settings.PAPER.get(store) else phrases.find_phrases(load, matches, versions)
    )
    return [
        [
            SegmentKey(*names[s.track], "phrase", "both", round(s.span.start, 3), round(s.span.end, 3))
            for s in phrase.stretches
        ]
        for phrase in found
    ]


def _between(pairs: Iterator[repeats.Pair], workers: Workers) -> list[Match]:
    lots, found = enumerate(iter(lambda: list(islice(pairs, IN_A_JOB)), [])), {}
    for number, result in workers.run((at, [partial(repeats.repeats_between, lot)]) for at, lot in lots):
        if isinstance(result, BaseException):
            raise HarvestError(f"the search for repeated phrases failed: {cause(result)}") from result
        found[number] = result[0]
    return [match for number in sorted(found) for match in found[number]]


def with_known(store: Store, found: list[list[SegmentKey]]) -> list[list[SegmentKey]]:
    """The phrases of the last search, with those that have been `found` since."""
    searched = SEARCHED.get(store)  # a video that has been tracked again is not among them
    known = [[SegmentKey(*key) for key in phrase if key[0] in searched] for phrase in FOUND.get(store)]
    numbers: dict[tuple[str, int], int] = {}
    keys = {
        Stretch(numbers.setdefault((key.video, key.signer), len(numbers)), key.span): key
        for phrase in (*known, *found)
        for key in phrase
    }
    stretches = {key: stretch for stretch, key in keys.items()}
    phrases = extended(*([[stretches[key] for key in phrase] for phrase in own] for own in (known, found)))
    return [[keys[stretch] for stretch in phrase] for phrase in phrases if len(phrase) > 1]


def keep_phrases(
    store: Store, found: list[list[SegmentKey]], consensus: Consensus, searched: dict[str, str], *, renumber: bool
) -> None:
    """`searched` are the `descriptions` of all videos. See `keep_clusters` for `renumber`."""
    made = phrase_segments(found, consensus)
    if not renumber:
        held = {one.key: one.cluster for one in segments.at(store, [one.key for one in made])}
        before, now = as_numbers(held.get(one.key) for one in made), as_numbers(one.cluster for one in made)
        numbers = kept_numbers(before, now, first_free(store, "phrase")).tolist()
        made = [replace(one, cluster=one.cluster and number) for one, number in zip(made, numbers, strict=True)]
    segments.replace_phrases(store, made)
    note_numbers(store, "phrase", (one.cluster or 0 for one in made), renumbered=renumber)
    FOUND.set(store, [[key.values for key in phrase] for phrase in found])
    SEARCHED.set(store, searched)
