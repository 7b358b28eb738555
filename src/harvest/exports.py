"""The files in out/."""

import mimetypes
import os
from pathlib import Path
from urllib.parse import quote

from annotate import tables
from annotate.elan import write as eaf
from annotate.elan.tiers import segment_tiers
from harvest.corpus import outputs, segments, videos
from harvest.corpus.store import Store
from harvest.corpus.videos import HeldVideo
from harvest.progress import Reporter


def export_csv(store: Store, reporter: Reporter) -> Path:
    sources = {video.id: video.source for video in videos.every(store)}
    rows = (tables.segment_row(segment, sources) for video in sources for segment in segments.of_video(store, video))
    return outputs.write(store, "segments.csv", tables.write_csv(tables.SEGMENT_COLUMNS, rows), reporter)


def export_eaf(store: Store, reporter: Reporter) -> list[Path]:
    return [
        outputs.write(store, f"{video.stem}.eaf", _eaf(store, video), reporter)
        for video in videos.every(store)
        if video.signers
    ]


def _eaf(store: Store, video: HeldVideo) -> bytes:
    path, media = videos.media_of(store, video), None
    if path:
        relative = Path(os.path.relpath(path, store.out)).as_posix() if path.anchor == store.out.anchor else path.name
        media = eaf.Media(path.as_uri(), quote(relative), mimetypes.guess_type(path)[0] or "video/*")
    document = eaf.new_document(video.added, media, {"harvest.video": video.id, "harvest.source": video.source})
    eaf.add_tiers(document, segment_tiers(segments.of_video(store, video.id)))
    return eaf.to_bytes(document)
