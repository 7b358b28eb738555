"""Signs as rows of a table: alone, as in out/signs.csv, or between their neighbours.

Tables are made a column at a time, since they may hold every sign of a corpus.
"""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from annotate.tables import to_frame
from harvest.corpus import sign_index
from harvest.corpus.sign_index import CONFIRMED
from harvest.corpus.store import Store
from harvest.query.criteria import STATUSES
from harvest.query.results import label_of
from harvest.query.signers import Signer, metadata_of, neighbourhoods, owners
from segment.description import PARTS

if TYPE_CHECKING:
    import pandas as pd

FIRST = "id video source signer hand start end duration cluster kind gloss verdict suggestion confidence alternatives"
OWN = [*FIRST.split(), *PARTS, "hamnosys", "boundaries", "person", "utterance", "lyrics"]
AROUND = ["before", "sign", "after"]


class SignTables:
    """Signs are given by their rows in the index."""

    def __init__(self, store: Store, signers: Sequence[Signer]):
        self._store, self._signers = store, signers
        self.metadata, self.tiers = list(metadata_of(signers)), sign_index.tiers(store)

    def headings(self, own: Sequence[str] = OWN, *, tiers: bool = True) -> list[str]:
        """Ours, then the corpus's metadata and tiers. A name that is taken is followed by what it is."""
        headings = list(own)
        for names, what in ((self.metadata, "metadata"), (self.tiers if tiers else [], "tier")):
            headings += [f"{name} ({what})" if name in (*headings, *AROUND, "score") else name for name in names]
        return headings

    def about(self, signer: Signer) -> list[str]:
        """Their cells under the metadata's headings."""
        return [signer.metadata.get(name, "") for name in self.metadata]

    def columns(self, rows: Sequence[int]) -> list[list[Any]]:
        """One for each of `headings`."""
        stored = [name for name in OWN if name in sign_index.COLUMNS] + ["status", "label", "milliseconds", "tiers"]
        cells = sign_index.columns_at(self._store, rows, stored)
        signers = [self._signers[at] for at in owners(self._signers, np.array(rows, dtype=int)).tolist()]
        said: list[dict[str, str]] = [json.loads(text) if text else {} for text in cells["tiers"]]
        cells |= {
            "video": [signer.video.id for signer in signers],
            "source": [signer.video.source for signer in signers],
            "signer": [signer.name for signer in signers],
            "person": [signer.person for signer in signers],
            "duration": [milliseconds / 1000 for milliseconds in cells["milliseconds"]],
            "gloss": [
                g if status == CONFIRMED else "" for g, status in zip(cells["label"], cells["status"], strict=True)
            ],
            "utterance": [number or None for number in cells["utterance"]],
        }
        return [
            *(cells[name] for name in OWN),
            *([signer.metadata.get(name, "") for signer in signers] for name in self.metadata),
            *([own.get(name, "") for own in said] for name in self.tiers),
        ]

    def labels(self, rows: Sequence[int]) -> list[str]:
        """Each sign as running text shows it."""
        cells = sign_index.columns_at(self._store, rows, ["status", "label", "kind", "cluster"])
        return [label_of(STATUSES[status], *rest) for status, *rest in zip(*cells.values(), strict=True)]

    def utterances(self, signer: Signer) -> dict[int, list[str]]:
        """By its number, the `labels` of each utterance's signs."""
        found: dict[int, list[str]] = {}
        numbers = sign_index.columns_at(self._store, signer.rows, ["utterance"])["utterance"]
        for number, label in zip(numbers, self.labels(signer.rows), strict=True):
            found.setdefault(number, []).append(label)
        return found

    def concordance(self, rows: Sequence[int], context: int) -> "pd.DataFrame":
        near = neighbourhoods(self._signers, rows, context)
        needed = sorted({row for own in near for row in own})
        labels, places = self.labels(needed), np.searchsorted(needed, rows).tolist()
        around = [
            [" ".join(labels[at - row + own.start : at]) for at, row, own in zip(places, rows, near, strict=True)],
            [labels[at] for at in places],
            [" ".join(labels[at + 1 : at - row + own.stop]) for at, row, own in zip(places, rows, near, strict=True)],
        ]
        return to_frame([*AROUND, *self.headings()], zip(*around, *self.columns(rows), strict=True))
