"""Jobs shared among processes, so that a crash costs only the piece of work that caused it."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

import loky
import psutil
from loky.backend.context import LokyContext

from harvest.base import installation
from harvest.base.errors import HarvestError

Key = TypeVar("Key")
Job = Callable[[], Any]

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
QUIET = {"PYTHONFAULTHANDLER": os.environ.get("PYTHONFAULTHANDLER", "")}  # or loky prints pages on a crash
LOOK_UP_EVERY = 1.0  # seconds of waiting; on Windows, only then is Ctrl-C seen


@dataclass(eq=False)
class _Batch(Generic[Key]):
    key: Key
    jobs: list[Job]
    futures: list[Future[Any]] = field(default_factory=list)
    reported: set[int] = field(default_factory=set)

    def error(self) -> BaseException | None:
        errors = (future.exception() for future in self.futures if future.done() and not future.cancelled())
        return next(filter(None, errors), None)


class _Here(Executor):
    def submit(self, job: Callable[..., Any], /, *_: Any, **__: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)
        return future


class Workers:
    """A pool that starts with the first job, and ends with this object's `with` block or with its process.

    With a `count` of 0 the jobs run in this process, which is quicker for one short clip.
    """

    def __init__(self, count: int | None = None, scheduler: str | None = None):
        self.scheduler = scheduler
        self._client: Any = None
        self._used = False
        self.count = loky.cpu_count() if count is None else count
        self._pool: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def unless_few(self, few: bool) -> "Workers":
        """For work that is done here sooner than a pool starts."""
        return Workers(0) if few and not self._used else self

    def unless_sooner_here(self, few: bool) -> "Workers":
        """For work that is done here sooner than local workers load the libraries that it needs."""
        return Workers(0) if few and not self.scheduler else self

    def _start(self) -> Executor:
        if self.scheduler:
            return self._connect(self.scheduler)
        if not self.count:
            return _Here()
        # Unlike multiprocessing, loky does not run the caller's script again in each worker.
        # The context is named, since importing scikit-learn makes joblib's copy of loky the default.
        pool: Executor = loky.ProcessPoolExecutor(
            self.count, context=LokyContext(), initializer=_end_with, initargs=(os.getpid(),), env=ONE_THREAD | QUIET
        )
        return pool

    def _connect(self, scheduler: str) -> Executor:
        try:
            from distributed import Client
        except ImportError:
            raise HarvestError(f"--scheduler needs Dask. {installation.how_to_add('dask')}") from None
        try:
            self._client = Client(scheduler, set_as_default=False, timeout=20)
        except (OSError, ValueError) as error:
            raise HarvestError(f"the Dask scheduler at {scheduler} cannot be reached") from error
        self.count = max(self.count, sum(self._client.nthreads().values()))
        pool: Executor = self._client.get_executor(pure=False)
        return pool

    def stop(self) -> None:
        """The next job starts the pool again."""
        if self._client:
            self._client.close()
        if isinstance(self._pool, loky.ProcessPoolExecutor):
            self._pool.shutdown(kill_workers=True)
        self._pool, self._used = None, False

    def _submit(self, batch: _Batch[Key]) -> _Batch[Key]:
        self._pool = self._pool or self._start()
        self._used |= bool(batch.jobs)
        batch.futures = []
        for job in batch.jobs:
            try:
                batch.futures.append(self._pool.submit(job))
            except BrokenExecutor as error:
                batch.futures.append(Future())
                batch.futures[-1].set_exception(error)
        return batch

    def run(
        self,
        batches: Iterable[tuple[Key, list[Job]]],
        on_job: Callable[[Key, int], None] = lambda *_: None,
        on_idle: Callable[[], None] = lambda: None,
    ) -> Iterator[tuple[Key, list[Any] | BaseException]]:
        """Yield each batch's results in the order of its jobs, or its first error, as the batches end.

        `batches` is read only a little ahead, so producing one (a download) overlaps the work on another.
        A batch's list of jobs is emptied when it ends, since they may hold a whole track.
        `on_job` hears the index of each job that ends, and `on_idle` that jobs have begun to wait for a Dask worker.
        """
        if self.scheduler:  # so that a wrong address is found before anything is downloaded
            self._pool = self._pool or self._start()
        source = (_Batch(key, jobs) for key, jobs in batches)
        running: list[_Batch[Key]] = []
        suspects: deque[_Batch[Key]] = deque()
        while True:
            alone = bool(suspects)
            if alone and not running:
                running.append(self._submit(suspects[0]))
            while not alone and self._has_room(running) and (batch := next(source, None)):
                running.append(self._submit(batch))
            if not running:
                return
            ended = self._wait(running, on_job, on_idle)
            if any(isinstance(batch.error(), BrokenExecutor) for batch in ended):
                self.stop()
                if not alone:  # any of them may be to blame, so each runs again by itself
                    suspects.extend(running)
                    running.clear()
                    continue
            if alone and ended:
                suspects.popleft()
            for batch in ended:
                running.remove(batch)
                batch.jobs.clear()
                yield batch.key, self._result(batch)

    def _has_room(self, running: list[_Batch[Key]]) -> bool:
        if any(all(future.done() for future in batch.futures) for batch in running):
            return False  # first hand over what is finished
        waiting = sum(not future.done() for batch in running for future in batch.futures)
        return len(running) < 2 or waiting < 3 * self.count

    def _wait(
        self, running: list[_Batch[Key]], on_job: Callable[[Key, int], None], on_idle: Callable[[], None]
    ) -> list[_Batch[Key]]:
        def ended() -> list[_Batch[Key]]:
            return [batch for batch in running if batch.error() or all(f.done() for f in batch.futures)]

        waiting = [future for batch in running for future in batch.futures if not future.done()]
        told = False
        while not ended() and not wait(waiting, LOOK_UP_EVERY, FIRST_COMPLETED).done:
            if self._client and not told and (told := not self._client.nthreads()):
                on_idle()
        finished = ended()
        for batch in running:
            for index, future in enumerate(batch.futures):
                if future.done() and index not in batch.reported:
                    batch.reported.add(index)
                    on_job(batch.key, index)
        return finished

    @staticmethod
    def _result(batch: _Batch[Key]) -> list[Any] | BaseException:
        error = batch.error()
        if error is None:
            return [future.result() for future in batch.futures]
        for future in batch.futures:
            future.cancel()
        crashed = isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"  # Dask's
        return HarvestError("it made a worker crash, more than once") if crashed else error


def _end_with(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    process = psutil.Process(parent)

    def watch() -> None:
        try:
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
