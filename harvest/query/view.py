"""The corpus as people are shown it: predictions, with decisions, suggestions and lyrics beside them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotate.decisions import Consensus, SegmentStatus, is_lexical
from annotate.dictionary.ranker import Query, pooled
from annotate.dictionary.similarity import FILES
from annotate.guesses import Guess
from annotate.lyrics.subtitles import Line
from annotate.segments import Segment, SegmentKey
from annotate.timeline import Timeline
from harvest.base.files import size_and_time
from harvest.corpus import guesses, parts, revisions, segments, settings, statuses, tiers, utterances, videos
from harvest.corpus.features import traits_of, vectors_of
from harvest.corpus.revisions import Subject
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from harvest.dictionary.lexicon import Example, Lexicon
from harvest.dictionary.store import DictionaryStore
from segment.track import Array, Hand, Level, Span

if TYPE_CHECKING:  # they load Numba, which most questions do without
    from harvest.analysis.lineups import Lineups
    from harvest.analysis.songs import CorpusLyrics

SUGGESTIONS = 10

InTrack = tuple[Hand, float, float]  # a segment's hand, start and end


@dataclass(frozen=True)
class Suggestion:
    entry: int  # in the lexicon
    gloss: str
    score: float
    confidence: float | None  # the mean over the signs of its measured probability; None if it is guessed for none


def dictionary_folder(store: Store) -> Path:
    """The corpus's own, unless it was given one that is shared. Of that, both paths are kept, as for videos."""
    paths = [store.folder / path for path in settings.DICTIONARY.get(store) or ["dictionary"]]
    return next((path for path in paths if path.exists()), paths[-1])


def dictionary_stamp(store: Store) -> object:
    """Changes whenever the dictionary does."""
    return [size_and_time(dictionary_folder(store) / name) for name in ("dictionary.db", *FILES)]


def dictionary_clips(store: Store) -> list[tuple[str, Array]]:
    """The ID-gloss and the vector of each front view in the corpus's dictionary."""
    if not (held := dictionary_of(store)):
        return []
    entries, clips = held.entries(), [clip for clip in held.clips() if not clip.side]
    vectors = vectors_of(clip.vector for clip in clips)
    return [(entries[clip.entry].id_gloss, vector) for clip, vector in zip(clips, vectors, strict=True)]


def dictionary_of(store: Store) -> DictionaryStore | None:
    """A shared one must be there. The corpus's own need not."""
    folder = dictionary_folder(store)
    return DictionaryStore(folder, create=False) if settings.DICTIONARY.get(store) or folder.exists() else None


def lexical_examples(consensus: Consensus) -> dict[SegmentKey, str]:
    """In order, the signs that people gave a gloss of the lexicon, unless they are badly cut."""
    lexical = cache(is_lexical)
    return {
        key: status.gloss
        for key, status in sorted(consensus.status.items(), key=lambda item: item[0].values)
        if key.level == "sign" and lexical(status.gloss) and status.boundaries != "badly cut"
    }


def lexicon_of(store: Store, consensus: Consensus) -> Lexicon:
    """The corpus's dictionary, with its `lexical_examples` as further clips."""
    glossed = lexical_examples(consensus)
    features = segments.features_of(store, glossed)
    vectors = vectors_of(features.values())
    examples = [Example(key, glossed[key], vector) for key, vector in zip(features, vectors, strict=True)]
    return Lexicon(dictionary_of(store), examples)


class View:
    def __init__(self, store: Store):
        self.store = store
        self.videos: dict[str, VideoRecord] = {video.id: video for video in videos.every(store)}
        self._revisions, self.clusterings = revisions.every(store), settings.CLUSTERINGS.get(store)
        self._project_tiers = lru_cache(1)(partial(tiers.of_video, store))  # videos are read one after another

    def stamp(self, video: str, *subjects: Subject) -> str:
        """Changes with these `subjects` of a video, with its record and lyrics, and when all is clustered anew."""
        own = self._revisions.get(video, {})
        return parts.stamp([self.clusterings, self._records[video], [own.get(subject) for subject in subjects]])

    @cached_property
    def _records(self) -> dict[str, str]:
        return {
            name: parts.stamp([replace(video, segmented=""), size_and_time(self.store.videos / video.lyrics)])
            for name, video in self.videos.items()
        }

    @property
    def with_signers(self) -> list[VideoRecord]:
        return [video for video in self.videos.values() if video.signers]

    @cached_property
    def consensus(self) -> Consensus:
        return statuses.consensus(self.store)

    def decided(self, video: str, signer: int, level: Level) -> dict[InTrack, SegmentStatus]:
        """The statuses in one track, for looking up many without making a key for each."""
        return self._decided.get((video, signer, level), {})

    @cached_property
    def _decided(self) -> dict[tuple[str, int, Level], dict[InTrack, SegmentStatus]]:
        found: dict[tuple[str, int, Level], dict[InTrack, SegmentStatus]] = {}
        for key, status in self.consensus.status.items():
            found.setdefault((key.video, key.signer, key.level), {})[key.hand, key.start, key.end] = status
        return found

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self.store, self.consensus)

    @cached_property
    def lyrics(self) -> "CorpusLyrics":
        from harvest.analysis.songs import CorpusLyrics

        return CorpusLyrics(self.store, list(self.videos.values()))

    @cached_property
    def lineups(self) -> "Lineups":
        from harvest.analysis.lineups import Lineups

        return Lineups(self.store, self.videos, self.consensus)

    def query(self, keys: list[SegmentKey]) -> Query:
        features = segments.features_of(self.store, keys).values()
        return pooled(vectors_of(features), traits_of(features))

    def suggest(self, keys: list[SegmentKey]) -> list[Suggestion]:
        """Entries for all of `keys`: those that people gave them, those guessed for them, and then the most alike."""
        if not self.lexicon.clips:
            return []
        number_of, likely = self.lexicon.number_of, dict[int | None, float]()
        for guess in guesses.at(self.store, keys).values():
            for at, probability in zip(map(number_of, guess.glosses), guess.probabilities, strict=True):
                likely[at] = likely.get(at, 0) + probability / len(keys)
        given = [number_of(self.consensus.status[key].gloss) for key in keys if key in self.consensus.status]
        ranking = self.lexicon.ranker.rank(self.query(keys), learned=False)
        order = [*given, *sorted(likely, key=lambda at: -likely[at]), *ranking.order[:SUGGESTIONS].tolist()]
        return [
            Suggestion(at, self.lexicon.entries[at].id_gloss, float(ranking.scores[at]), likely.get(at))
            for at in dict.fromkeys(order)
            if at is not None and ranking.probabilities[at] > 0
        ][:SUGGESTIONS]

    def segments(self, video: str, level: Level | None = None, *, hints: bool = True) -> list[Segment]:
        """Without `hints` from the lyrics, only this video is read."""
        guessed = guesses.of_video(self.store, video) if level in (None, "sign") else {}
        return [self._annotated(one, guessed, hints=hints) for one in segments.of_video(self.store, video, level)]

    def at(self, keys: list[SegmentKey]) -> list[Segment]:
        """Those that are segments, without hints."""
        guessed = guesses.at(self.store, keys)
        return [self._annotated(one, guessed, hints=False) for one in segments.at(self.store, keys)]

    def _annotated(self, segment: Segment, guessed: Mapping[SegmentKey, Guess], *, hints: bool) -> Segment:
        known: dict[str, Any] = {}
        if status := self.consensus.status.get(segment.key):
            known |= {"gloss": status.gloss, "verdict": status.verdict}
        if hints and segment.key.level != "phoneme":
            known["lyrics"] = self.lyrics.hint(segment)
        if segment.key.level == "sign" and (guess := guessed.get(segment.key)):
            known |= {"suggestions": guess.glosses, "confidence": round(guess.confidence, 3)}
            known["suggestion"] = "" if known.get("gloss") else guess.suggestion  # a decision may be newer than it
        return replace(segment, **known) if known else segment

    def utterances(self, video: str) -> dict[int, list[Span]]:
        """By signer, in order: those on a project's own tier, and the machine's wherever that has none."""
        cut, found = utterances.of_video(self.store, video), {}
        for signer in range(1, self.videos[video].signers + 1):
            own = sorted(self.project_utterances(video, signer))
            taken = Timeline(own)
            if spans := sorted(own + [span for span in cut.get(signer, []) if not taken.overlapping(span)]):
                found[signer] = spans
        return found

    def project_utterances(self, video: str, signer: int) -> dict[Span, str]:
        """Those on a project's own tier, with their texts. A tier of nobody's serves one who signs alone."""
        whose = (signer, 0) if self.videos[video].signers == 1 else (signer,)
        own = [tier for tier in self._project_tiers(video) if tier.holds == "utterances" and tier.signer in whose]
        return dict(max(own, key=lambda tier: (tier.signer, len(tier.annotations))).annotations) if own else {}

    def tiers(self, video: str, signer: int) -> dict[str, list[tuple[Span, str]]]:
        """By name, the annotations on a project's tiers other than glosses: this signer's, and nobody's."""
        return {tier.name: tier.annotations for tier in self._project_tiers(video) if tier.signer in (signer, 0)}

    def participants(self, video: str) -> dict[int, str]:
        """A project's own ids of its signers."""
        return tiers.participants(self.store, video)

    def lines(self, video: str) -> list[tuple[Span, str]]:
        """Its lyrics, at the times when they are signed."""
        lines, lag = self.sung(video)
        return [(Span(line.span.start + lag, line.span.end + lag), line.text) for line in lines]

    def sung(self, video: str) -> tuple[list[Line], float]:
        """Its lyrics, and the seconds by which the signing follows them."""
        lines = self.lyrics.of_video(video)
        return lines, self.lyrics.agreement(video).lag if lines else 0.0
