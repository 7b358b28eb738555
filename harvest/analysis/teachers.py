"""Learning from other corpora. A corpus keeps a copy of what they taught, and renews it while it can reach them."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from annotate.glossing.decided import examples
from annotate.glossing.signs import Signs
from annotate.segments import SegmentKey
from annotate.text import counted
from harvest.analysis import adapting
from harvest.analysis.version import VERSION
from harvest.base.errors import HarvestError
from harvest.base.files import digest, relative
from harvest.base.progress import Reporter
from harvest.corpus import decisions, learned, settings, statuses, tracks, videos
from harvest.corpus.features import pack, vectors_of
from harvest.corpus.learned import TEACHERS, TaughtSign
from harvest.corpus.store import Store
from segment.embedding import embed_spans


def learn_from(store: Store, folders: Iterable[Path], reporter: Reporter) -> None:
    """From now on, learn from these corpora and no others."""
    before, named = TEACHERS.get(store), {}
    for folder in folders:
        with closing((teacher := Store(Path(folder), create=False)).db):
            if teacher.folder == store.folder:
                raise HarvestError(f"{folder} is this corpus, which learns from its own labels anyway")
            if settings.DEMO.get(teacher):
                raise HarvestError(f"{folder} holds the demo's made-up signs, which teach nothing")
            if not (glossed := examples(statuses.consensus(teacher))):
                raise HarvestError(f"nobody has glossed a sign in {folder}, so there is nothing to learn from it")
            ways = {"path": str(teacher.folder), "relative path": relative(teacher.folder, store.folder).as_posix()}
            named[_name(teacher)] = before.get(_name(teacher), {}) | ways
        reporter.say(f"Learning from {counted(len(glossed), 'glossed sign')} of {folder}.")
    with store.transaction():
        for corpus in before.keys() - named.keys():
            learned.drop_teacher(store, corpus)
        TEACHERS.set(store, named)


def renew(store: Store, reporter: Reporter) -> None:
    """Copy again from each teacher that has changed. One that is out of reach goes on teaching through its copy."""
    for corpus, kept in TEACHERS.get(store).items():
        places = (store.folder / kept["relative path"], Path(kept["path"]))
        for folder in (place for place in places if (place / "corpus.db").exists()):
            with closing((teacher := Store(folder, create=False)).db):
                if _name(teacher) == corpus:
                    _copy(teacher, store, kept)
                    break
        else:
            if kept.get("version") != VERSION:
                reporter.say(
                    f"{kept['path']} is not there, and its copy is out of date; name it again with --learn-from."
                )


def taught(store: Store) -> list[Signs]:
    """Each teacher's glossed signs."""
    found = []
    for corpus, kept in TEACHERS.get(store).items():
        if kept.get("version") == VERSION and (signs := learned.taught(store, corpus)):
            people = {(sign.key.video, sign.key.signer): f"{corpus}/{sign.person}" for sign in signs}
            vectors = vectors_of(sign.features for sign in signs)
            found.append(Signs.of([sign.key for sign in signs], vectors, [sign.gloss for sign in signs], people))
    return found


def _name(teacher: Store) -> str:
    """Never the learner's own id, even if it began as a copy of the teacher's folder."""
    return f"teacher {teacher.id}"


def _copy(teacher: Store, store: Store, kept: dict[str, str]) -> None:
    stamp = digest([VERSION, decisions.version(teacher), [video.id for video in videos.every(teacher)]])
    if kept.get("stamp") == stamp:
        return
    consensus = statuses.consensus(teacher)
    signs, refit = list(_signs(teacher, examples(consensus))), adapting.refitted(teacher, consensus)
    with store.transaction():
        learned.replace_taught(store, _name(teacher), signs)
        learned.save_refit(store, _name(teacher), replace(refit, labels=[], correction=refit.correction or None))
        learned.drop_removed(store)
        TEACHERS.set(store, TEACHERS.get(store) | {_name(teacher): kept | {"version": VERSION, "stamp": stamp}})


def _signs(teacher: Store, glosses: dict[SegmentKey, str]) -> Iterator[TaughtSign]:
    """From its tracks, since its stored vectors may be those of an older release. Signers' names stay behind."""
    held, people = {video.id: video for video in videos.every(teacher)}, dict[str, str]()
    for (video, signer), own in groupby(glosses, key=lambda key: (key.video, key.signer)):
        keys, signing = list(own), tracks.load_signings(teacher.track_file(video))[signer - 1]
        person = people.setdefault(held[video].person(signer), str(len(people)))
        for key, vector, traits in zip(keys, *embed_spans(signing, [key.span for key in keys]), strict=True):
            yield TaughtSign(key, person, glosses[key], pack(vector, traits))
