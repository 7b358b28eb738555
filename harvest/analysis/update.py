"""Bringing all that is derived up to date: the boundaries, the segments, their clusters, and the guessed glosses.

A small corpus is clustered anew after each change, so its results never depend on the order of its inputs. A large one
is updated in place, until so much has come that all is clustered again.
"""

from collections.abc import Sequence
from typing import get_args
from zlib import crc32

from threadpoolctl import threadpool_limits

from annotate.glossing.confidence import Prior
from annotate.glossing.decided import constraints
from annotate.segments import SegmentKey
from cluster.sweep import Clustering
from harvest.analysis import adapting, clustering, glossing, in_place, phrases, teachers
from harvest.analysis.clustering import setting_for
from harvest.analysis.placing import typical_phonemes
from harvest.analysis.recutting import Recutting
from harvest.analysis.version import VERSION
from harvest.base.files import digest
from harvest.base.progress import Reporter
from harvest.base.workers import Workers
from harvest.corpus import decisions, guesses, learned, learning, parts, segments, settings, statuses, vectors, videos
from harvest.corpus.features import halves_of
from harvest.corpus.learning import STAGES
from harvest.corpus.store import Store
from harvest.corpus.videos import VideoRecord
from segment.track import Level

# Raise these when the results change, and every corpus is brought up to date.
CLUSTERING, GLOSSING = 3, 1
LARGE = 1800  # seconds of video
MOST_PLACED = 0.2  # of the signs may have been given their cluster one by one
MOST_SECONDS, MOST_SIGNS = 3 * 3600, 20_000  # in one update: the time to look around them grows with the corpus
NEEDS_ROOM = 4 * 3600  # seconds of video: more has better uses for the idle workers' memory


def analyse(store: Store, workers: Workers, reporter: Reporter, entries: glossing.Entries = ()) -> None:
    """`entries` are the dictionary's clips. Each step is stored whole, so an interrupted analysis goes on alike."""
    # On one thread, since sums in another order could tip a result.
    with threadpool_limits(1):
        decided, consensus = decisions.version(store), statuses.of_all(store)
        teachers.renew(store, reporter)
        if (refit := adapting.refitted(store, consensus)) != learned.refit(store, store.id):
            learned.save_refit(store, store.id, refit)
        held = {video.id: video for video in videos.every(store)}
        chosen = [setting_for(store, level) for level in clustering.PAPER]
        method = digest([CLUSTERING, phrases.PHRASES_VERSION, phrases.REPEATS_VERSION, VERSION, parts.FORMAT, chosen])
        changes = consensus.changes() if is_large(store) and STAGES.get(store).get("method") == method else None

        cutting = Recutting(store, consensus, changes, reporter)
        cutting.run(held.values(), workers)
        described = phrases.descriptions(store, held)
        taught = [(corpus, kept.get("stamp")) for corpus, kept in learned.TEACHERS.get(store).items()]
        known = [taught, [(name, crc32(vector.tobytes())) for name, vector in entries], learning.precision(store)]
        guessed = digest([GLOSSING, Prior.shipped().weights.tolist(), known])
        if settings.CLUSTERED.get(store) == (wanted := digest([method, described, decided, guessed])):
            return

        reporter.progress("Clustering", 0, 1)
        changes = None if _has_outgrown(store, held, described) else changes
        if (
            refits := changes is None
            or STAGES.get(store).get("guessed") != guessed
            or glossing.is_due(store, consensus)
        ):
            cutting.run(videos.every(store), workers, held_out=True)
        if changes is None:
            _make_room(workers, held)
            _cluster_anew(store, held, consensus, method, described, workers, large=is_large(store))
        else:
            keep, to_guess = in_place.prepare(store, held, consensus, changes, workers)
            with store.transaction():
                keep()
                if not refits:
                    glossing.gloss_some(store, held, consensus, entries, to_guess)
                STAGES.set(store, {"method": method, "guessed": "" if refits else guessed})
                consensus.keep()
        if refits:
            _make_room(workers, held)
            glossing.gloss(store, held, consensus, entries)
        with store.transaction():
            STAGES.set(store, STAGES.get(store) | {"guessed": guessed})
            settings.COUNTS.set(store, segments.tally(store))
            settings.CLUSTERED.set(store, wanted)
        reporter.progress("Clustering", 1, 1)


def is_large(store: Store) -> bool:
    """Whether it is updated in place."""
    return sum(video.duration for video in videos.every(store)) >= LARGE


def cut_early(store: Store, video: VideoRecord) -> None:
    """Cut a video that has just been tracked, while others still are. `analyse` reports it if this fails."""
    with threadpool_limits(1):
        Recutting(store, statuses.consensus(store, video.id), None, Reporter()).run([video], Workers(0))


def _make_room(workers: Workers, held: dict[str, VideoRecord]) -> None:
    """Before all signs of a long corpus are in memory at once."""
    if sum(video.duration for video in held.values()) > NEEDS_ROOM:
        workers.stop()


def _has_outgrown(store: Store, held: dict[str, VideoRecord], described: dict[str, str]) -> bool:
    """Whether so much has changed since all was clustered that it is time to do that again."""
    new, (before, _) = segments.count_unplaced(store, "sign"), settings.COUNTS.get(store).get("sign", (0, 0))
    searched = phrases.SEARCHED.get(store)
    seconds = sum(video.duration for name, video in held.items() if searched.get(name) != described[name])
    return seconds > MOST_SECONDS or new > MOST_SIGNS or settings.PLACED.get(store) + new > MOST_PLACED * before


def _cluster_anew(
    store: Store,
    held: dict[str, VideoRecord],
    consensus: statuses.KeptConsensus,
    method: str,
    described: dict[str, str],
    workers: Workers,
    *,
    large: bool,
) -> None:
    """A level is clustered again only if its segments, or the decisions on them, have changed."""
    status, together, apart = sorted(consensus.status.items()), consensus.together(), sorted(consensus.apart())

    def decided(level: Level) -> str:
        own = [(key, one.verdict) for key, one in status if key.level == level]
        return digest([method, described, own, [keys for keys in (*together, *apart) if keys[0].level == level]])

    wanted = {level: decided(level) for level in get_args(Level)}
    stale = {level for level, made in wanted.items() if STAGES.get(store).get(level) != made}
    results: dict[Level, tuple[Sequence[int], Clustering]] = {}

    def cluster(level: Level) -> list[SegmentKey]:
        rows, keys, features = segments.features(store, level, halves_of if level == "sign" else list)
        setting, known = setting_for(store, level), constraints(keys, consensus)
        minor = guesses.not_plain_signs(store) if level == "sign" else ()
        results[level] = rows, clustering.cluster_level(level, keys, features, held, setting, known, minor)
        return keys

    if "phoneme" in stale:
        cluster("phoneme")
    signs, found = cluster("sign") if stale & {"sign", "phrase"} else [], None
    if "phrase" in stale:
        near = None if settings.PAPER.get(store) else results["sign"][1].neighbours
        found = phrases.find_phrases(store, held, signs, near, workers)
    clusterings = settings.CLUSTERINGS.get(store)
    renumber = not large or not clusterings or settings.ANEW.get(store)
    with store.transaction():
        for level, (rows, result) in results.items():
            clustering.keep_clusters(store, level, rows, result, renumber=renumber)
        if found is not None:
            phrases.keep_phrases(store, found, consensus, described, renumber=renumber)
        STAGES.set(store, wanted | {"method": method})
        settings.CLUSTERINGS.set(store, clusterings + 1)
        settings.PLACED.set(store, 0)
        settings.ANEW.set(store, False)
        settings.COUNTS.set(store, segments.tally(store))
        consensus.keep()
    if large:  # so that the next small change need not wait for these
        vectors.renew(store)
        typical_phonemes(store)
