"""The one way in which the commands, the API and the pages ask about a corpus's signs."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar, get_args

import numpy as np

from annotate.segments import SegmentKey
from annotate.tables import ALTERNATIVES, to_frame
from annotate.text import fold_name
from harvest.base.errors import HarvestError, check_choice
from harvest.corpus import segments, sign_index
from harvest.corpus.features import vectors_of
from harvest.corpus.sign_index import CONFIRMED, SUGGESTED, Filter
from harvest.corpus.store import Store
from harvest.query import indexing
from harvest.query.concordance import SignTables
from harvest.query.criteria import STATUSES, Criteria, pattern, to_filter
from harvest.query.results import ClusterCount, CorpusSign, GlossCount, Hit, Page, SignerCount
from harvest.query.signers import Signer, metadata_of, neighbourhoods, owners, signers_of
from harvest.query.view import View
from segment.description import PARTS
from segment.track import Array

if TYPE_CHECKING:  # writing out/ does without pandas
    import pandas as pd

    from harvest.query.statistics import Statistics

Order = Literal["time", "certainty", "typical"]
ALL = Criteria()
UNRELATED = 0.35  # less alike than this, a sign is no hit at all
ROUNDING = 0.02  # at most this much of a similarity is lost in the index's short vectors


P = ParamSpec("P")
T = TypeVar("T")


def _at_one_moment(ask: Callable[Concatenate[Questions, P], T]) -> Callable[Concatenate[Questions, P], T]:
    """A run may be at work, so an answer is read whole from the corpus as it then is."""

    @wraps(ask)
    def asked(self: Questions, /, *args: P.args, **kwargs: P.kwargs) -> T:
        with sign_index.reading(self.store) as state:
            if state != self._state:
                self._state, self._by_track = state, {signer.track: signer for signer in signers_of(self.store)}
            return ask(self, *args, **kwargs)

    return asked


class Questions:
    """Each answer is about the corpus as it was last analysed. What people ruled to be no sign is left out."""

    def __init__(self, store: Store):
        self.store = store
        if not sign_index.is_built(store):
            indexing.update(View(store))
        self._state: object = None
        self._by_track: dict[int, Signer] = {}

    @property
    @_at_one_moment
    def signers(self) -> list[Signer]:
        """Each person in each video, in the order of the videos' names."""
        return list(self._by_track.values())

    @_at_one_moment
    def count(self, criteria: Criteria = ALL) -> int:
        return sign_index.count(self.store, self._filter(criteria))

    @_at_one_moment
    def search(
        self,
        criteria: Criteria = ALL,
        offset: int = 0,
        limit: int | None = 50,
        context: int = 3,
        order: Order = "time",
    ) -> Page[Hit]:
        """The signs that match, each with `context` neighbours on either side.

        By "time" they come video by video. By "certainty", people's glosses come first and then the surest
        suggestions. By "typical", those nearest the middle of their cluster come first, and signers take turns.
        """
        rows = self._found(criteria, order)
        return Page(self._hits(rows[_window(offset, limit)], context), len(rows))

    @_at_one_moment
    def search_table(
        self, criteria: Criteria = ALL, limit: int | None = None, context: int = 3, order: Order = "time"
    ) -> pd.DataFrame:
        """The `concordance` of a `search`, made without its objects. `attrs["total"]` is the number of all hits."""
        rows = self._found(criteria, order)
        table = self.tables().concordance(rows[_window(0, limit)], context)
        table.attrs["total"] = len(rows)
        return table

    def _found(self, criteria: Criteria, order: Order) -> list[int]:
        check_choice("the order", order, get_args(Order))
        needed = {"time": [], "certainty": ["status", "confidence"], "typical": ["spread"]}[order]
        found = sign_index.columns(self.store, self._filter(criteria), ["row", *needed])
        rows = np.array(found["row"], dtype=int)
        owner = owners(self.signers, rows)
        keys: list[Any] = [rows, owner]
        if order == "certainty":
            keys += [-np.nan_to_num(np.array(found["confidence"], dtype=float)), found["status"]]
        elif order == "typical":
            spread = np.nan_to_num(np.array(found["spread"], dtype=float), nan=np.inf)
            people = np.unique([signer.person for signer in self.signers], return_inverse=True)[1][owner]
            by_person, turns = np.lexsort([spread, people]), np.empty(len(rows), int)
            turns[by_person] = np.arange(len(rows)) - people[by_person].searchsorted(people[by_person])
            keys += [spread, turns]
        return list(rows[np.lexsort(keys)].tolist())

    @_at_one_moment
    def like(
        self, vector: Array, criteria: Criteria = ALL, offset: int = 0, limit: int | None = 20, context: int = 3
    ) -> Page[Hit]:
        """Of the signs that match, those that look like a sign's `vector`: the most alike first."""
        rows, rough = indexing.similarities(self.store, vector)
        kept = rough >= UNRELATED
        if criteria != ALL:
            kept &= np.isin(rows, sign_index.columns(self.store, self._filter(criteria), ["row"])["row"])
        rows, rough, window = rows[kept], rough[kept], _window(offset, limit)
        least = np.sort(rough)[::-1][: window.stop].min(initial=1) - ROUNDING
        near = self._signs(rows[rough >= least].tolist())
        features = segments.features_of(self.store, [sign.key for sign in near.values()])
        exact = dict(zip(features, (vectors_of(features.values()) @ vector).tolist(), strict=True))
        ranked = sorted((-exact[sign.key], sign.key, row) for row, sign in near.items() if sign.key in exact)
        hits = self._hits([row for _, _, row in ranked[window]], context)
        return Page([replace(hit, score=exact[hit.sign.key]) for hit in hits], len(rows))

    def sign(self, identity: str, context: int = 3) -> Hit | None:
        return next(iter(self.search(Criteria(ids=[identity]), context=context).items), None)

    def vector(self, identity: str) -> Array:
        """Of a sign of the corpus, for `like`."""
        hit = self.sign(identity, context=0)
        found = vectors_of(segments.features_of(self.store, [hit.sign.key] if hit else []).values())
        if not len(found):
            raise HarvestError(f"the corpus has no sign with the id {identity}")
        return np.asarray(found[0])

    def at(self, keys: Iterable[SegmentKey]) -> list[CorpusSign]:
        """The signs at these places, in their order. A place that is no sign is left out."""
        ids = [segment.id or segment.key.id for segment in segments.at(self.store, keys)]
        signs = {hit.sign.id: hit.sign for hit in self.search(Criteria(ids=ids), limit=None, context=0).items}
        return [signs[identity] for identity in ids if identity in signs]

    @_at_one_moment
    def transcript(self, video: str) -> list[CorpusSign]:
        """All signs of the video with this id, in order of time."""
        signs = self._signs(row for signer in self.signers if signer.video.id == video for row in signer.rows)
        return sorted(signs.values(), key=lambda sign: (sign.key.start, sign.key.signer))

    @_at_one_moment
    def glosses(
        self, text: str = "", offset: int = 0, limit: int | None = 50, order: Literal["count", "name"] = "count"
    ) -> Page[GlossCount]:
        """The glosses that match `text`, which may have wildcards; or all."""
        check_choice("the order", order, ("count", "name"))
        counts, listed = sign_index.gloss_counts(self.store, pattern(text) or "*"), []
        if order == "count":
            counts.sort(key=lambda count: -count[1] - count[2])
        for folded, confirmed, suggested in counts[_window(offset, limit)]:
            gloss, tracks, surest = sign_index.about_gloss(self.store, folded)
            example = self._signs([surest])[surest]
            listed.append(GlossCount(gloss, confirmed, suggested, *self._spread_over(tracks), example))
        return Page(listed, len(counts))

    @_at_one_moment
    def clusters(
        self, text: str = "", offset: int = 0, limit: int | None = 50, order: Literal["rank", "size"] = "rank"
    ) -> Page[ClusterCount]:
        """The clusters with a member whose gloss matches `text`; or all. By "rank", the best for review is first."""
        check_choice("the order", order, ("rank", "size"))
        sizes = sign_index.cluster_sizes(self.store)
        if text:
            named = set(sign_index.columns(self.store, Filter(gloss=pattern(text)), ["cluster"])["cluster"])
            sizes = [size for size in sizes if size[0] in named]
        sizes.sort(key=lambda size: size[1] if order == "rank" else -size[2])
        return Page([self.cluster(number) for number, _, _ in sizes[_window(offset, limit)]], len(sizes))

    @_at_one_moment
    def cluster(self, number: int) -> ClusterCount:
        names = ["row", "track", "status", "label", "folded", "spread"]
        members = sign_index.columns(self.store, Filter(among={"cluster": [number]}), names)
        if not members["row"]:
            raise HarvestError(f"the corpus has no cluster {number}")
        spellings = {fold_name(label): label for label in sorted(set(members["label"]), reverse=True)}
        labels = Counter(zip(members["status"], map(spellings.get, members["folded"]), strict=True)).most_common()
        glosses, suggestions = ([(str(g), n) for (own, g), n in labels if own == s] for s in (CONFIRMED, SUGGESTED))
        typical = min(zip(members["spread"], members["row"], strict=True), key=lambda member: member[0] or 0)[1]
        where = self._spread_over(members["track"])
        return ClusterCount(number, len(members["row"]), *where, glosses, suggestions, self._signs([typical])[typical])

    @_at_one_moment
    def signer_counts(self) -> list[SignerCount]:
        """For each of `signers`, how many signs they make and how many of those have a gloss."""
        counts = {(track, status): count for track, status, count in sign_index.status_counts(self.store)}
        return [
            SignerCount(s, len(s.rows), counts.get((s.track, CONFIRMED), 0), counts.get((s.track, SUGGESTED), 0))
            for s in self.signers
        ]

    def signer_table(self) -> pd.DataFrame:
        """`signer_counts` as a table, with the metadata."""
        tables, rows = self.tables(), []
        for count in self.signer_counts():
            signer, numbers = count.signer, [count.signs, count.confirmed, count.suggested]
            rows.append(
                [signer.person, signer.video.id, signer.video.source, signer.name, *numbers, *tables.about(signer)]
            )
        own = ["person", "video", "source", "signer", "signs", "confirmed", "suggested"]
        return to_frame(tables.headings(own, tiers=False), rows)

    def metadata(self) -> dict[str, list[str]]:
        """The values that occur under each name."""
        return metadata_of(self.signers)

    @_at_one_moment
    def frequencies(self, criteria: Criteria = ALL, of: str = "gloss", by: str = "") -> pd.DataFrame:
        return self._statistics.frequencies(self._filter(criteria), of, by)

    @_at_one_moment
    def durations(self, criteria: Criteria = ALL, of: str = "gloss", by: str = "") -> pd.DataFrame:
        return self._statistics.durations(self._filter(criteria), of, by)

    @_at_one_moment
    def collocations(self, criteria: Criteria = ALL, by: str = "") -> pd.DataFrame:
        return self._statistics.collocations(self._filter(criteria), by)

    @_at_one_moment
    def variation(self, criteria: Criteria = ALL, by: str = "signer") -> pd.DataFrame:
        return self._statistics.variation(self._filter(criteria), by)

    @_at_one_moment
    def concordance(self, hits: Sequence[Hit], *, scored: bool = False) -> pd.DataFrame:
        """A row for each hit: its score, the sign between its neighbours, and then the columns of signs.csv."""
        found = sign_index.columns(self.store, Filter(among={"id": [hit.sign.id for hit in hits]}), ["id", "row"])
        rows = dict(zip(found["id"], found["row"], strict=True))
        hits = [hit for hit in hits if hit.sign.id in rows]
        context = max((len(side) for hit in hits for side in (hit.before, hit.after)), default=0)
        table = self.tables().concordance([rows[hit.sign.id] for hit in hits], context)
        if scored or any(hit.score for hit in hits):
            table.insert(0, "score", [round(hit.score or 0, 3) for hit in hits])
        return table

    def tables(self) -> SignTables:
        return SignTables(self.store, self.signers)

    @property
    def _statistics(self) -> Statistics:
        from harvest.query.statistics import Statistics

        return Statistics(self.store, self.signers)

    def _filter(self, criteria: Criteria) -> Filter:
        return to_filter(criteria, self.store, self.signers)

    def _spread_over(self, tracks: Iterable[int]) -> tuple[int, int]:
        """How many people, and how many videos."""
        signers = [self._by_track[track] for track in set(tracks)]
        return len({signer.person for signer in signers}), len({signer.video.id for signer in signers})

    def _signs(self, rows: Iterable[int]) -> dict[int, CorpusSign]:
        return {row["row"]: _sign(row, self._by_track[row["track"]]) for row in sign_index.rows(self.store, rows)}

    def _hits(self, rows: Sequence[int], context: int) -> list[Hit]:
        near = neighbourhoods(self.signers, rows, context)
        signs = self._signs({row for own in near for row in own})
        return [
            Hit(
                signs[row],
                tuple(signs[other] for other in own if other < row),
                tuple(signs[other] for other in own if other > row),
            )
            for row, own in zip(rows, near, strict=True)
        ]


def _window(offset: int, limit: int | None) -> slice:
    if offset < 0 or (limit or 0) < 0:
        raise HarvestError("an offset or a limit cannot be less than 0")
    return slice(offset, None if limit is None else offset + limit)


def _sign(row: Any, signer: Signer) -> CorpusSign:
    return CorpusSign(
        id=row["id"],
        key=SegmentKey(signer.video.id, signer.number, "sign", row["hand"], row["start"], row["end"]),
        signer=signer,
        utterance=row["utterance"] or None,
        cluster=row["cluster"],
        kind=row["kind"],
        status=STATUSES[row["status"]],
        gloss=row["label"] if row["status"] == CONFIRMED else "",
        verdict=row["verdict"],
        boundaries=row["boundaries"],
        suggestion=row["suggestion"],
        confidence=row["confidence"],
        alternatives=tuple(row["alternatives"].split(ALTERNATIVES)) if row["alternatives"] else (),
        description=row["description"],
        parts={part: row[part] for part in PARTS if row[part]},
        hamnosys=row["hamnosys"],
        lyrics=row["lyrics"],
        tiers=json.loads(row["tiers"]) if row["tiers"] else {},
    )
