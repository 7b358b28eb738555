"""One video's segments. Nothing here depends on any other video."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from annotate.decisions import Consensus
from annotate.glossing.cuts import IN_A_ROW, Correction, corrected, whole_stretches
from annotate.glossing.decided import between, is_gone_through
from annotate.scoring.spans import in_stretches, overlaps
from annotate.segments import Segment, SegmentKey
from harvest.analysis.phrases import track_windows
from harvest.corpus.features import pack
from harvest.corpus.videos import VideoRecord
from harvest.corpus.windows import TrackWindows
from segment import embedding
from segment.boundaries import Prediction, estimate_frames, predict
from segment.motion import dominant_hand
from segment.normalise import Signing, to_frames
from segment.phonemes import Phoneme, cut_phonemes, frame_codes
from segment.signers import chosen_signers
from segment.signs import describe_signs, isolated_span
from segment.track import HANDS, Hand, Span
from segment.utterances import cut_utterances


@dataclass(frozen=True)
class Pinned:
    """The segments of one video that people have decided on. They stay, whatever is predicted."""

    keys: Sequence[SegmentKey] = ()
    hidden: Sequence[SegmentKey] = ()  # those that a person has moved elsewhere
    glossed: Sequence[SegmentKey] = ()  # the signs that a person glossed while going through the video

    @classmethod
    def by_video(cls, consensus: Consensus) -> dict[str, "Pinned"]:
        status, decided = consensus.status, dict[str, list[SegmentKey]]()
        for key in sorted(key for key in status if key.level != "phrase"):
            decided.setdefault(key.video, []).append(key)
        return {
            video: cls(
                keys,
                [key for key in keys if status[key].verdict == "moved"],
                [key for key in keys if status[key].gloss and is_gone_through(key, status[key])],
            )
            for video, keys in decided.items()
        }

    def only(self, level: str, signer: int | None = None) -> "Pinned":
        lists = self.keys, self.hidden, self.glossed
        return Pinned(*([k for k in keys if k.level == level and signer in (None, k.signer)] for keys in lists))


@dataclass(frozen=True, eq=False)
class Cutting:
    """How a video is cut, and what is asked for beside its signs."""

    correction: Correction | None = None  # of the boundaries, from `annotate.glossing.cuts.refit`
    held_out: bool = False  # cut each stretch by the correction that never saw it
    waiting: Sequence[SegmentKey] = ()  # signs in tasks that wait: they stay, unless people have cut there
    phonemes: bool = False
    phrases: bool = False
    paper: bool = False
    described: Collection[SegmentKey] = ()  # signs that need no vector and description again
    predicted: Mapping[int, Prediction] = field(default_factory=dict)  # by signer: from a cut with this `correction`


@dataclass(eq=False)
class Segmentation:
    segments: list[tuple[Segment, bytes]] = field(default_factory=list)  # each with its features
    described: list[SegmentKey] = field(default_factory=list)  # its other signs: see `Cutting.described`
    held_out: list[tuple[int, Span, bytes]] = field(default_factory=list)  # by signer: our cuts where people glossed
    utterances: dict[int, list[Span]] = field(default_factory=dict)  # by signer
    windows: dict[int, TrackWindows] = field(default_factory=dict)
    predicted: dict[int, Prediction] = field(default_factory=dict)


def segment_video(signers: Sequence[Signing], video: VideoRecord, pinned: Pinned, how: Cutting) -> Segmentation:
    cut, followed = Segmentation(), chosen_signers(list(signers), video.follow)
    for number, signing in enumerate(signers, 1):
        if number not in followed and not any(key.signer == number for key in pinned.keys):
            continue
        dominant = dominant_hand(signing, video.dominant)
        own = how.phonemes and number in followed
        if own and how.phrases and not video.isolated:
            own_hand = [p for p in cut_phonemes(signing) if p.hand == dominant] if how.paper else None
            cut.windows |= {number: found} if (found := track_windows(signing, own_hand)) else {}
        _add_signs(cut, video, number, signing, dominant, pinned.only("sign", number), how, number in followed)
        if how.phonemes:  # last, since they are so many
            phonemes = cut_phonemes(signing) if own else []
            cut.segments += _phonemes(video.id, number, signing, phonemes, [*pinned.only("phoneme", number).keys])
    hidden = set(pinned.hidden)
    cut.segments = [item for item in cut.segments if item[0].key not in hidden]
    cut.described = [key for key in cut.described if key not in hidden]
    return cut


def _phonemes(
    video: str, signer: int, signing: Signing, predicted: list[Phoneme], decided: list[SegmentKey]
) -> list[tuple[Segment, bytes]]:
    codes = frame_codes(signing) if decided else np.empty(0)
    kept = [Phoneme(p.hand, p.span, codes[to_frames(p.span), HANDS.index(p.hand)].tobytes()) for p in decided]
    free = [p for p in predicted if not any(k.hand == p.hand and k.span.overlap(p.span) for k in kept)]
    every = kept + free
    texts = {codes: (p.readable, p.hamnosys) for codes, p in {p.codes: p for p in every}.items()}  # most recur
    keys = (SegmentKey(video, signer, "phoneme", p.hand, p.span.start, p.span.end) for p in every)
    return [(Segment(key, *texts[p.codes]), p.codes) for key, p in zip(keys, every, strict=True)]


def _predict(
    signing: Signing, how: Cutting, known: Prediction | None, *, held_out: bool
) -> tuple[Prediction, list[Span]]:
    """With `held_out`, the further spans are those of a correction that never saw the labels there."""
    if known:
        return known, []
    plain = estimate_frames(signing)
    found = predict(corrected(plain, how.correction, 0 if how.held_out else None))
    unseen = predict(corrected(plain, how.correction, 0)) if held_out and how.correction is not None else found
    return found, list(unseen.spans)


def _add_signs(
    cut: Segmentation,
    video: VideoRecord,
    signer: int,
    signing: Signing,
    dominant: Hand,
    pinned: Pinned,
    how: Cutting,
    followed: bool,
) -> None:
    keys, glossed = list(pinned.keys), [key.span for key in pinned.glossed]
    if video.isolated:
        found, predicted = None, [*filter(None, [isolated_span(signing)])]
        unseen = predicted
    else:
        found, unseen = _predict(signing, how, None if glossed else how.predicted.get(signer), held_out=bool(glossed))
        cut.predicted[signer], predicted = found, list(found.spans)
        waiting = [key for key in how.waiting if key.signer == signer and followed]
        covered = {at for at, _, _ in overlaps([key.span for key in waiting], [key.span for key in keys])}
        keys += [key for at, key in enumerate(waiting) if at not in covered]

    free = between(predicted, [key.span for key in keys]) if followed else []
    described = {key.span: key for key in how.described if key.signer == signer}
    kept = [key for key in keys if described.get(key.span) == key] + [described[s] for s in free if s in described]
    keys = [key for key in keys if described.get(key.span) != key]
    spans = [key.span for key in keys] + [span for span in free if span not in described]
    signs = describe_signs(signing, spans, dominant, found.kinds_of(signing.hands, spans) if found else ())
    keys += [SegmentKey(video.id, signer, "sign", s.hand, s.span.start, s.span.end) for s in signs[len(keys) :]]
    for key, sign in zip(keys, signs, strict=True):
        seen = sign.description
        segment = Segment(key, seen.readable, seen.hamnosys, kind=sign.kind, parts=seen.parts())
        cut.segments.append((segment, pack(sign.vector, sign.traits)))
    cut.described += kept
    cut.utterances[signer] = cut_utterances(signing, sorted(key.span for key in {*keys, *kept} - {*pinned.hidden}))

    if stretches := whole_stretches(glossed, unseen, 1 if video.isolated else IN_A_ROW):
        spans = [unseen[at] for at in in_stretches(unseen, stretches)]
        embedded = zip(spans, *embedding.embed_spans(signing, spans), strict=True)
        cut.held_out += [(signer, span, pack(vector, traits)) for span, vector, traits in embedded]
