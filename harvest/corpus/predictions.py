"""Where the machine cut each video, so that a person's new boundary does not need the networks run again."""

import json
from collections.abc import Mapping

from harvest.corpus import parts
from harvest.corpus.store import Store
from segment.boundaries import Prediction
from segment.track import Span

WHOLE = "predictions"


def save(store: Store, video: str, made_with: str, by_signer: Mapping[int, Prediction]) -> None:
    listed = [[signer, [(s.start, s.end) for s in one.spans], one.words] for signer, one in by_signer.items()]
    parts.save(store, WHOLE, [(video, made_with, json.dumps(listed).encode())])


def load(store: Store, video: str, made_with: str) -> dict[int, Prediction]:
    """By signer. None that were made with anything else."""
    contents = parts.contents(store, WHOLE, [video]) if parts.stamps(store, WHOLE).get(video) == made_with else ()
    listed = (one for content in contents for one in json.loads(content))
    return {signer: Prediction([Span(*span) for span in spans], words) for signer, spans, words in listed}
