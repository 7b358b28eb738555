"""Each sign's guessed glosses. They are derived, and never a person's word.

The table joins `segments` with `LEFT JOIN guesses USING (video, signer, level, hand, start, end)`. Its columns
`glosses` and `probabilities` are JSON lists, best first. A sign has no row while there is no gloss to guess.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from annotate.guesses import Guess
from annotate.segments import SegmentKey
from harvest.corpus.segments import AT, KEY
from harvest.corpus.store import Store
from segment.track import Span


def replace(store: Store, guesses: Iterable[tuple[SegmentKey, Guess]]) -> None:
    store.db.execute("DELETE FROM guesses")
    _insert(store, guesses)


def change(store: Store, guesses: Mapping[SegmentKey, Guess | None]) -> None:
    """None takes a sign's guess away."""
    store.db.executemany(f"DELETE FROM guesses {AT}", [key.values for key in guesses])
    _insert(store, ((key, guess) for key, guess in guesses.items() if guess))


def _insert(store: Store, guesses: Iterable[tuple[SegmentKey, Guess]]) -> None:
    as_json = json.JSONEncoder(ensure_ascii=False).encode
    rows = (
        (*key.values, g.suggestion, g.confidence, as_json(g.glosses), as_json(g.probabilities)) for key, g in guesses
    )
    store.db.executemany(f"INSERT INTO guesses VALUES ({'?,' * 9}?)", rows)


def drop_stray(store: Store, video: str) -> None:
    """Those of a video's guesses whose sign has been cut differently since."""
    own = "WHERE video = :v AND level = 'sign'"
    stray = f"({KEY}) IN (SELECT {KEY} FROM guesses WHERE video = :v EXCEPT SELECT {KEY} FROM segments {own})"
    store.db.execute(f"DELETE FROM guesses WHERE video = :v AND {stray}", {"v": video})


def _select(store: Store, rest: str = "", values: Sequence[object] = ()) -> Iterator[tuple[SegmentKey, Guess]]:
    query = f"SELECT {KEY}, glosses, probabilities, suggestion FROM guesses {rest}"
    for *key, glosses, probabilities, suggestion in store.db.execute(query, values):
        yield SegmentKey(*key), Guess(tuple(json.loads(glosses)), tuple(json.loads(probabilities)), suggestion)


def every(store: Store) -> Iterator[tuple[SegmentKey, Guess]]:
    return _select(store)


def of_video(store: Store, video: str) -> dict[SegmentKey, Guess]:
    return dict(_select(store, "WHERE video = ?", [video]))


def suggestions(store: Store, video: str) -> dict[tuple[object, ...], tuple[str, float]]:
    """Of a video's signs that have one, with its confidence; by the `values` of their keys."""
    query = f"SELECT {KEY}, suggestion, confidence FROM guesses WHERE video = ? AND suggestion != ''"
    return {row[:6]: row[6:] for row in store.db.execute(query, [video])}


def at(store: Store, keys: Iterable[SegmentKey]) -> dict[SegmentKey, Guess]:
    return dict(found for key in keys for found in _select(store, AT, key.values))


def naming(store: Store, glosses: Collection[str]) -> dict[SegmentKey, Guess]:
    """Those that have any of these glosses among their five."""
    named = "WHERE EXISTS (SELECT 1 FROM json_each(glosses) WHERE value IN (SELECT value FROM json_each(?)))"
    return dict(_select(store, named, [json.dumps([*glosses])])) if glosses else {}


def first_within(store: Store, video: str, signer: int, span: Span) -> dict[SegmentKey, tuple[str, float]]:
    """The first guess and its confidence, of each sign that starts within a span."""
    query = f"SELECT {KEY}, json_extract(glosses, '$[0]'), confidence FROM guesses"
    query += " WHERE video = ? AND signer = ? AND level = 'sign' AND start BETWEEN ? AND ?"
    rows = store.db.execute(query, [video, signer, span.start, span.end])
    return {SegmentKey(*key): (gloss, confidence) for *key, gloss, confidence in rows}


def count(store: Store) -> tuple[int, int]:
    """The corpus's signs, and its suggestions."""
    signs = store.db.execute("SELECT count(*) FROM segments WHERE level = 'sign'").fetchone()[0]
    return signs, store.db.execute("SELECT count(*) FROM guesses WHERE suggestion != ''").fetchone()[0]


def not_plain_signs(store: Store) -> set[SegmentKey]:
    """The signs that the machine takes for pointing or fingerspelling."""
    return {SegmentKey(*key) for key in store.db.execute(f"SELECT {KEY} FROM segments WHERE kind NOT IN ('', 'sign')")}
