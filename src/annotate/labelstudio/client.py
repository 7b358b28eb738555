"""The calls that we make to a Label Studio server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
from label_studio_sdk import LabelStudio
from label_studio_sdk.core.api_error import ApiError

from annotate.labelstudio.tasks import screen

# The SDK repeats a call that fails, and the server may have carried out the first one.
ONCE = {"max_retries": 0}


class StudioError(Exception):
    """One line that says what went wrong with the server."""


@dataclass(frozen=True)
class RemoteTask:
    id: int
    data: dict[str, Any]
    answered: bool


class Studio:
    def __init__(self, url: str, token: str):
        self.url = url.rstrip("/")
        # A proxy set in the environment must not see traffic that stays on this machine.
        local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        self._http = httpx.Client(trust_env=not local, timeout=120)
        with self._calling():
            self._sdk = LabelStudio(base_url=self.url, api_key=token, httpx_client=self._http)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        try:
            yield
        except httpx.TimeoutException:
            raise StudioError(f"Label Studio at {self.url} did not answer in time") from None
        except httpx.TransportError:
            raise StudioError(f"Label Studio cannot be reached at {self.url}") from None
        except ApiError as error:
            # The SDK's own message holds the request's headers.
            cause = "refused the token" if error.status_code == 401 else f"answered with error {error.status_code}"
            raise StudioError(f"Label Studio at {self.url} {cause}") from None

    def project(self, title: str, mark: str) -> int:
        """The project whose description holds `mark`. It is made if there is none."""
        with self._calling():
            found = [p.id for p in self._sdk.projects.list() if p.id and mark in (p.description or "")]
            if found:
                return min(found)
            made = self._sdk.projects.create(title=title, description=mark, label_config=screen(), request_options=ONCE)
            return int(made.id)

    def serve_folder(self, project: int, folder: Path) -> None:
        """Let the project show the files of a folder on the server's own disk."""
        with self._calling():
            if str(folder) not in [storage.path for storage in self._sdk.import_storage.local.list(project=project)]:
                self._sdk.import_storage.local.create(project=project, path=str(folder), request_options=ONCE)

    def tasks(self, project: int) -> dict[str, RemoteTask]:
        """Our tasks, by key."""
        with self._calling():
            listed = self._sdk.tasks.list(
                project=project, page_size=500, fields="task_only", include="id,data,is_labeled"
            )
            return {
                task.data["key"]: RemoteTask(task.id, task.data, bool(task.is_labeled))
                for task in listed
                if "key" in task.data
            }

    def add(self, project: int, tasks: list[dict[str, Any]]) -> None:
        if tasks:
            with self._calling():
                self._sdk.projects.import_tasks(
                    project, request=[{"data": data} for data in tasks], request_options=ONCE
                )

    def labelling_url(self, project: int) -> str:
        return f"{self.url}/projects/{project}/data?labeling=1"
