"""The dictionary's part of the public API."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from annotate.dictionary.entries import Entry
from annotate.dictionary.ranker import Query, Ranking
from annotate.dictionary.similarity import PARTS
from annotate.labels import COLUMNS
from annotate.reading import read_table
from annotate.text import counted, fold_name
from harvest.base.errors import HarvestError, check_choice
from harvest.base.options import RankerName
from harvest.base.progress import Reporter
from harvest.base.workers import Workers
from harvest.corpus import statuses
from harvest.corpus.store import Store
from harvest.dictionary import mff, scoring
from harvest.dictionary.lexicon import Lexicon, LookupAnswer
from harvest.dictionary.store import DictionaryStore
from harvest.query.view import lexicon_of
from harvest.tracking.single_sign import read_signs

if TYPE_CHECKING:
    import pandas as pd

    from harvest.dictionary.adding import Added

FEW = 6  # clips: tracked here sooner than workers start


class Dictionary:
    """A folder of entries and their clips. It needs no corpus; `Corpus.dictionary()` adds its glossed signs.

    Examples
    --------
    >>> from harvest.demo import perform
    >>> folder = getfixture("tmp_path")
    >>> for gloss in ("RAIN", "SUN"):
    ...     perform([gloss]).save_keypoints(folder / "signs" / f"{gloss}.pose")
    >>> dictionary = Dictionary(folder / "dictionary")
    >>> dictionary.add(folder / "signs").new_entries
    2
    >>> dictionary.rename("SUN", "DAY").id_gloss
    'DAY'
    >>> [answer] = dictionary.lookup([folder / "signs" / "SUN.pose"]).values()
    >>> answer.results[0].entry.gloss
    'DAY'
    """

    def __init__(self, folder: str | Path, *, reporter: Reporter | None = None, _corpus: Store | None = None):
        self.folder, self._reporter, self._corpus = Path(folder), reporter or Reporter(), _corpus

    def add(
        self, path: str | Path, *, media: str | Path | None = None, language: str = "", workers: int | None = None
    ) -> Added:
        """Add entries and their clips. Nothing is added twice, and a clip that fails stops no other.

        Parameters
        ----------
        path : a clip or a folder of clips named by gloss, a table, a Signbank export or ASL-LEX.
        media : the folder of a table's or an export's clips.
        language : of the entries that state none.
        workers : processes to track with. By default one for each core.

        Returns
        -------
        The numbers of entries and new clips, the values of phonology that could not be placed, and the failures.
        """
        from harvest.dictionary import adding

        with Workers(workers) as pool:
            return adding.add(self.folder, Path(path), Path(media) if media else None, language, pool, self._reporter)

    def rename(self, gloss: str, new: str, *, language: str | None = None, merge: bool = False) -> Entry:
        """Give an entry another ID-gloss, and return it. The glosses that people gave in a corpus stay as they are.

        Parameters
        ----------
        language : the entry's, where `gloss` is in the dictionary in several.
        merge : whether `new` may be an entry already. That one then gains the clips, and what it leaves empty.
        """
        store = DictionaryStore(self.folder, create=False)
        entry = store.find(gloss, language)
        renamed = store.rename(entry, new, merge=merge)
        if renamed.key != entry.key:
            self._say_what_stays(entry)
        return renamed

    def remove(self, gloss: str, *, language: str | None = None, clip: str | Path | None = None) -> int:
        """Remove an entry with its clips, and return the number of those. The files that they came from stay.

        Parameters
        ----------
        language : the entry's, where `gloss` is in the dictionary in several.
        clip : remove only this clip of the entry: the path or the name of the file that it came from.
        """
        store = DictionaryStore(self.folder, create=False)
        entry = store.find(gloss, language)
        removed = store.remove(entry, Path(clip) if clip else None)
        if not clip:
            self._say_what_stays(entry)
        return removed

    def _say_what_stays(self, entry: Entry) -> None:
        said = statuses.consensus(self._corpus).status.values() if self._corpus else ()
        if count := sum(fold_name(status.gloss) == fold_name(entry.id_gloss) for status in said):
            self._reporter.say(f"People gave the gloss {entry.id_gloss} to {counted(count, 'sign')}; that stays.")

    def lexicon(self) -> Lexicon:
        """The entries and their clips' vectors as they are now, in memory."""
        if self._corpus:
            lexicon = lexicon_of(self._corpus, statuses.consensus(self._corpus))
        else:
            lexicon = Lexicon(DictionaryStore(self.folder, create=False))
        if not lexicon.entries:
            raise HarvestError(f"there is no dictionary at {self.folder}; make one with `harvest dictionary add`")
        return lexicon

    def entries(self) -> pd.DataFrame:
        """A row for each entry, with its five parts, and which of them are estimated."""
        import pandas as pd

        lexicon, rows = self.lexicon(), []
        for at, (entry, phonology) in enumerate(zip(lexicon.entries, lexicon.phonology, strict=True)):
            about = {name: value for name, value in vars(entry).items() if isinstance(value, str)}
            parts = {part: " > ".join(phonology.values[part] or ()) or None for part in PARTS}
            rows.append(
                about | parts | {"estimated": ", ".join(sorted(phonology.estimated)), "clips": len(lexicon.shown(at))}
            )
        return pd.DataFrame(rows).sort_values("gloss", ignore_index=True)

    def similarity(self, one: str, other: str) -> dict[str, float]:
        """The published measure between two ID-glosses: each part, and their mean under "sign"."""
        lexicon = self.lexicon()
        first, second = (lexicon.number_of(gloss) for gloss in (one, other))
        if first is None or second is None:
            raise HarvestError(f"{one if first is None else other} is not in the dictionary")
        parts = lexicon.similarities.to_sign(first)[:, second].tolist()
        return {**dict(zip(PARTS, parts, strict=True)), "sign": sum(parts) / len(parts)}

    def lookup(
        self,
        clips: Iterable[str | Path],
        *,
        top: int | None = None,
        ranker: RankerName = "keypoints",
        workers: int | None = None,
    ) -> dict[Path, LookupAnswer | HarvestError]:
        """Find the entries that look most like each clip.

        Parameters
        ----------
        clips : videos or keypoint files of one sign each, of up to 60 seconds.
        top : the number of results. By default 3 to 10: fewer when the first are likely.
        ranker : "keypoints"; "distance", which is that without learning to rank; or one that `train` made.
        workers : processes to track with.

        Returns
        -------
        For each clip in the order given, its answer, or the error that says why it has none.
        """
        lexicon, paths = self.lexicon(), [Path(clip) for clip in clips]
        answers = {
            path: found if isinstance(found, HarvestError) else lexicon.answer(*found, top)
            for path, found in self._rank(lexicon, paths, ranker, workers)
        }
        return {path: answers[path] for path in paths}

    def evaluate(
        self, queries: str | Path, *, ranker: RankerName = "keypoints", workers: int | None = None
    ) -> pd.DataFrame:
        """Score look-up on a table with the columns `file` and `gloss`: a row for each measure, beside chance."""
        import pandas as pd

        lexicon, table = self.lexicon(), Path(queries)
        glosses = {
            table.parent / row["source"]: row["gloss"] for row in read_table(table, COLUMNS, ["source", "gloss"])
        }
        found = dict(self._rank(lexicon, list(glosses), ranker, workers))
        ranked = {path: one for path in glosses if not isinstance(one := found[path], HarvestError)}
        for path in glosses.keys() - ranked.keys():
            self._reporter.say(f"{path}: counted as a miss: {found[path]}")
        figures = scoring.score_lookup(
            lexicon, [(g, ranked[p][1] if p in ranked else None) for p, g in glosses.items()]
        )
        asked = [(glosses[path], query) for path, (query, _) in ranked.items() if query]
        figures += scoring.score_confidence(lexicon, asked)
        return pd.DataFrame(map(asdict, figures))

    def train(self, ranker: RankerName = "mff", *, epochs: int | None = None) -> None:
        """Train a Motion Fused Frames ranker on this dictionary's clips. It resumes where it was stopped."""
        mff.require().train(DictionaryStore(self.folder, create=False), ranker, epochs, self._reporter)

    def serve(self, port: int = 8000) -> None:
        """Serve the look-up page on loopback, until interrupted."""
        from harvest.web.server import serve

        serve(self._corpus.folder if self._corpus else None, self.folder, port, self._reporter)

    def _rank(
        self, lexicon: Lexicon, paths: list[Path], ranker: RankerName, workers: int | None
    ) -> Iterator[tuple[Path, tuple[Query | None, Ranking] | HarvestError]]:
        check_choice("the ranker", ranker, get_args(RankerName))
        if not lexicon.clips:
            raise HarvestError("no entry of the dictionary has a clip; add some, or give --media")
        with Workers(0 if workers is None and len(paths) <= FEW else workers) as pool:
            if ranker not in ("keypoints", "distance"):
                yield from mff.require().rank(lexicon, paths, ranker, pool, self._reporter)
                return
            for done, (path, form) in enumerate(read_signs(paths, pool, Reporter()), 1):
                self._reporter.progress("Looking up", done, len(set(paths)))
                if isinstance(form, HarvestError):
                    yield path, form
                else:
                    query = Query.of(form.sign)
                    yield path, (query, lexicon.ranker.rank(query, learned=ranker == "keypoints"))
