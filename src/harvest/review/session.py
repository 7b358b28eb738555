"""A corpus's project on its Label Studio server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from annotate.labelstudio.client import Studio, StudioError
from harvest import clips
from harvest.corpus.store import Store
from harvest.errors import HarvestError
from harvest.progress import Reporter
from harvest.review.server import Server


@dataclass(frozen=True)
class Project:
    store: Store
    studio: Studio
    id: int

    @property
    def url(self) -> str:
        return self.studio.labelling_url(self.id)

    def clip_url(self, clip: Path) -> str:
        return f"/data/local-files/?d={quote(clip.relative_to(self.store.clips).as_posix())}"


@contextmanager
def open_project(store: Store, reporter: Reporter, port: int | None = None) -> Iterator[Project]:
    """Start the server and make the project, as far as that is still needed."""
    login = Server(store).start(reporter, port)
    try:
        studio = Studio(login.url, login.token)
        project = studio.project(f"sign-harvest: {store.folder.name}"[:50], f"Corpus {store.setting('id')}")
        # Each time, since the corpus may have been moved.
        (store.clips / clips.FOLDER).mkdir(parents=True, exist_ok=True)
        studio.serve_folder(project, store.clips / clips.FOLDER)
        yield Project(store, studio, project)
    except StudioError as error:
        raise HarvestError(str(error)) from None
