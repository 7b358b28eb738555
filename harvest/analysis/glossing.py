"""A guess for each sign of the corpus, from all that people have said."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

import numpy as np

from annotate.decisions import Consensus
from annotate.glossing import checks, decided
from annotate.glossing.distance import person_means
from annotate.glossing.evidence import PASSAGE
from annotate.glossing.guessing import Guesses, guess, guess_some
from annotate.glossing.material import Material
from annotate.glossing.signs import NO_GLOSS, Signs, Vocabulary, track_name
from annotate.glossing.words import Words
from annotate.guesses import Guess, Progress
from annotate.scoring.spans import labelled_stretches, main_labels
from annotate.segments import SegmentKey
from annotate.text import gloss_name
from harvest.analysis import teachers
from harvest.analysis.clustering import people
from harvest.analysis.songs import CorpusLyrics
from harvest.corpus import guesses, learned, learning, segments
from harvest.corpus import person_means as stored_means
from harvest.corpus.features import halves_of
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from segment.embedding import SIZE
from segment.track import Array, Span

Entries = Sequence[tuple[str, Array]]  # a dictionary's clips: each one's gloss and vector
Videos = Mapping[str, VideoRecord]

CHANGED = 0.1  # of the labels or the signs, before all is fitted again
NOTICEABLE = 0.05  # a smaller change of confidence is not worth writing a video's files again


def gloss(store: Store, videos: Videos, consensus: Consensus, entries: Entries) -> None:
    """Fit the guesses to all labels. Store them, how good they are, and the lists for checking."""
    glosses = decided.examples(consensus)
    _, keys, vectors = segments.features(store, "sign", halves_of)
    material = _material(videos, consensus, _outside(store, entries), keys, vectors, glosses)
    words = _words(store, videos) if len(material.vocabulary) else {}
    found = guess(replace(material, held_out=_held_out(store, videos, glosses), words=words), learning.precision(store))
    lists = checks.lookalikes(keys, material.signs), checks.doubts(keys, material.signs.glosses, found)
    with store.transaction():
        guesses.replace(store, _rows(keys, found))
        progress = replace(_counts(store, consensus), precision=found.precision, checked=found.checked)
        learning.save(store, progress, found.curve, *lists)
        learning.save_fit(store, found.fit, progress)
        learning.GLOSSES.set(store, found.vocabulary.spellings)
        stored_means.replace(store, person_means(vectors, material.signs.people))


def is_due(store: Store, consensus: Consensus) -> bool:
    """Whether so much has changed since the last `gloss` that `gloss_some` will not do."""
    then, now = learning.fitted_to(store), _counts(store, consensus)
    return not then or any(abs(a - b) > CHANGED * b for a, b in ((now.signs, then.signs), (now.glossed, then.glossed)))


def gloss_some(
    store: Store, videos: Videos, consensus: Consensus, entries: Entries, keys: Collection[SegmentKey]
) -> None:
    """Guess again for these signs only, from all labels, with the fit of the last `gloss`.

    So it does for signs whose guess names a gloss that is gone. A sign that a person has just glossed keeps its guess,
    which was made without that label, and loses its suggestion. Call it inside a transaction.
    """
    glosses, outside = decided.examples(consensus), _outside(store, entries)
    spellings = Vocabulary([*glosses.values(), *(gloss for part in outside for gloss in part.glosses)]).spellings
    gone = {*learning.GLOSSES.get(store)} - {*spellings}
    before = guesses.at(store, keys) | guesses.naming(store, gone)
    labelled = {key: old.without(gone) for key, old in before.items() if key in glosses}
    wanted = segments.features_of(store, {*keys, *before} - glosses.keys())
    features, earlier = wanted | segments.features_of(store, glosses), _guesses_around(store, wanted)

    order = sorted(features.keys() | earlier.keys(), key=attrgetter("video", "signer", "start", "hand", "end"))
    read = np.array([row for row, key in enumerate(order) if key in features], int)
    vectors = np.zeros((len(order), SIZE), np.float16)
    vectors[read] = halves_of(features[order[row]] for row in read)
    material = _material(videos, consensus, outside, order, vectors, glosses)
    material = replace(material, words=_words(store, {key.video: videos[key.video] for key in wanted}))
    means = person_means(vectors[read], material.signs.people[read], known := stored_means.every(store))
    rows = np.array([row for row, key in enumerate(order) if key in wanted], int)
    around = {row: earlier[key] for row, key in enumerate(order) if key not in features}
    found = guess_some(material, rows, learning.fit(store), means, around)

    new = dict.fromkeys(wanted) | dict(_rows([order[row] for row in rows], found)) | labelled
    ruled_out = {order[row]: {*map(gloss_name, own)} for row, own in material.denied.items()}
    untrue = {key for key, old in before.items() if ruled_out.get(key, set()) & {*map(gloss_name, old.glosses)}}
    untrue |= {key for key, old in before.items() if gone.intersection(old.glosses)}
    guesses.change(store, {key: one for key, one in new.items() if key in untrue or _differs(before.get(key), one)})
    stored_means.add(store, {person: means[person] for person in means.keys() - known.keys()})
    learning.GLOSSES.set(store, spellings)
    _keep_true(store, consensus, gone)


def _material(
    videos: Videos,
    consensus: Consensus,
    outside: Sequence[Signs],
    keys: Sequence[SegmentKey],
    vectors: Array,
    glosses: Mapping[SegmentKey, str],
) -> Material:
    status, denied = consensus.status, decided.denied(consensus)
    rows = {key: row for row, key in enumerate(keys) if key in status}
    return Material(
        Signs.of(keys, vectors, [glosses.get(key, "") for key in keys], people(videos, keys)),
        outside=outside,
        reviewed=[row for key, row in rows.items() if status[key].verdict == "accept" or key in denied],
        denied={row: denied[key] for key, row in rows.items() if key in denied},
        closed=[row for key, row in rows.items() if status[key].gloss or status[key].verdict == "not a sign"],
    )


def _outside(store: Store, entries: Entries) -> list[Signs]:
    names, vectors = [name for name, _ in entries], [vector for _, vector in entries]
    return teachers.taught(store) + ([Signs.of_dictionary(names, np.stack(vectors))] if entries else [])


def _counts(store: Store, consensus: Consensus) -> Progress:
    said = [status for key, status in consensus.status.items() if key.level == "sign"]
    signs, suggested = guesses.count(store)
    no_signs = sum(status.verdict == "not a sign" for status in said)
    return Progress(signs - no_signs, sum(bool(status.gloss) for status in said), suggested)


def _guesses_around(store: Store, keys: Iterable[SegmentKey]) -> dict[SegmentKey, tuple[str, float]]:
    spans, found = dict[tuple[str, int], list[Span]](), dict[SegmentKey, tuple[str, float]]()
    for key in keys:
        spans.setdefault((key.video, key.signer), []).append(Span(key.start - PASSAGE, key.start + PASSAGE))
    for track, own in spans.items():
        for stretch in labelled_stretches(own, 0):
            found |= guesses.first_within(store, *track, stretch)
    return found


def _differs(old: Guess | None, new: Guess | None) -> bool:
    if not old or not new:
        return old != new
    moved = abs(old.confidence - new.confidence) > NOTICEABLE
    return moved or (old.suggestion, old.glosses[0]) != (new.suggestion, new.glosses[0])


def _keep_true(store: Store, consensus: Consensus, gone: Collection[str]) -> None:
    """Count again, and drop from the lists for checking what people have since put right."""
    status, last = consensus.status, learning.progress(store)
    doubts = [one for one in learning.doubts(store) if one.key in status and status[one.key].gloss == one.gloss]
    learning.save(
        store,
        replace(_counts(store, consensus), precision=last.precision, checked=last.checked),
        learning.curve(store),
        [pair for pair in learning.lookalikes(store) if pair.one not in gone and pair.other not in gone],
        [one for one in doubts if one.likelier not in gone],
    )


def _rows(keys: Sequence[SegmentKey], found: Guesses) -> Iterator[tuple[SegmentKey, Guess]]:
    spellings = found.vocabulary.spellings
    for key, numbers, shares, suggested in zip(keys, found.glosses, found.probabilities, found.suggested, strict=True):
        if names := tuple(spellings[number] for number in numbers.tolist() if number != NO_GLOSS):
            yield key, Guess(names, tuple(shares[: len(names)].round(3).tolist()), names[0] if suggested else "")


def _held_out(store: Store, videos: Videos, glosses: Mapping[SegmentKey, str]) -> Signs:
    """Each has the gloss of the person's sign that it overlaps most."""
    features, true = learned.held_out(store), list[str]()
    labels = {track: list(keys) for track, keys in groupby(glosses, key=lambda key: key.values[:2])}
    for track, own in groupby(features, key=lambda key: key.values[:2]):
        spans, theirs = [key.span for key in own], labels.get(track, [])
        main = main_labels(spans, [key.span for key in theirs])
        true += [glosses[theirs[main[at]]] if at in main else "" for at in range(len(spans))]
    return Signs.of(list(features), halves_of(features.values()), true, people(videos, features))


def _words(store: Store, videos: Videos) -> dict[str, Words]:
    lyrics, found = CorpusLyrics(store, list(videos.values())), dict[str, Words]()
    for video, lines in lyrics.lines.items():
        lag = lyrics.agreement(video).lag
        timed = [(time + lag, word) for line in lines for time, word in line.words]
        found |= {track_name(video, signer): timed for signer in range(1, videos[video].signers + 1)}
    return found
