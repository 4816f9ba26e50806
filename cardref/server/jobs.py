"""Slow work that a page starts, watches and may cancel."""

import itertools
import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request
from fastapi.responses import FileResponse
from pydantic import Field

from cardref.console import missing_library
from cardref.saved.rows import NotFound
from cardref.shapes import Shape
from referee.errors import BadInput

JobKind = Literal["review", "playable", "export"]
KEPT_ENDED = 50


class Cancelled(Exception):
    """Unwinds a job that is no longer wanted."""


class JobJson(Shape):
    id: int
    kind: JobKind
    game: int
    title: str
    state: Literal["waiting", "running", "done", "failed"]
    progress: float | None
    problem: str | None
    games: tuple[str, ...] = Field(description="If a review failed as the wrong game: what it may be.")


@dataclass
class Job:
    id: int
    kind: JobKind
    game: int
    title: str  # of an export, the name of its file
    state: Literal["waiting", "running", "done", "failed"] = "waiting"
    progress: float | None = None
    problem: str | None = None
    games: tuple[str, ...] = ()
    file: Path | None = None
    undo: Callable[[], None] = lambda: None
    cancelled: bool = False
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.progress = share


class Jobs:
    """One job of each kind runs at a time, so a clip never waits behind an hour's review."""

    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}
        self._ids = itertools.count(1)
        self._changed = threading.Condition()

    def start(
        self,
        kind: JobKind,
        game: int,
        title: str,
        work: Callable[[Job], Path | None],
        undo: Callable[[], None] = lambda: None,
    ) -> Job:
        """`work` may return a file to download. `undo` is called if it is removed before it is done."""
        with self._changed:
            for old in [job for job in self._jobs.values() if job.ended.is_set()][:-KEPT_ENDED]:
                del self._jobs[old.id]
            job = Job(next(self._ids), kind, game, title, undo=undo)
            self._jobs[job.id] = job
        threading.Thread(target=self._run, args=(job, work), name=f"{kind} job", daemon=True).start()
        return job

    def all(self) -> list[Job]:
        with self._changed:
            return list(self._jobs.values())

    def find(self, job_id: int) -> Job:
        if job := self._jobs.get(job_id):
            return job
        raise NotFound(f"there is no job {job_id}")

    def remove(self, job: Job) -> None:
        """Cancels it if need be, and returns once it has let go of its files."""
        self._stop([job])
        if job.state != "done":
            job.undo()
        with self._changed:
            self._jobs.pop(job.id, None)

    def remove_all(self, game: int) -> None:
        for job in self.all():
            if job.game == game:
                self.remove(job)

    def close(self) -> None:
        """Stops every job and undoes none, so that reviews go on at the next start."""
        self._stop(self.all())

    def _stop(self, jobs: list[Job]) -> None:
        with self._changed:
            for job in jobs:
                job.cancelled = True
            self._changed.notify_all()
        for job in jobs:
            job.ended.wait()

    def _run(self, job: Job, work: Callable[[Job], Path | None]) -> None:
        def is_next() -> bool:
            return job is next(j for j in self._jobs.values() if j.kind == job.kind and not j.ended.is_set())

        try:
            with self._changed:
                self._changed.wait_for(lambda: job.cancelled or is_next())
            job.report(None)
            job.state = "running"
            job.file = work(job)
            job.state = "done"
        except Exception as error:
            job.games = getattr(error, "games", ())
            job.problem, job.state = _in_words(error), "failed"
        finally:
            with self._changed:
                job.ended.set()
                self._changed.notify_all()


def _in_words(error: Exception) -> str:
    if isinstance(error, BadInput | Cancelled):
        return str(error) or "cancelled"
    if advice := missing_library(error):
        return advice
    logging.getLogger(__name__).error("A job failed", exc_info=error)
    return f"something went wrong inside cardref ({type(error).__name__}); its console has the details"


def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


TheJobs = Annotated[Jobs, Depends(_jobs)]
router = APIRouter(prefix="/api/jobs", tags=["jobs"])


@router.get("/{job_id}")
def job_state(jobs: TheJobs, job_id: int) -> JobJson:
    return JobJson.model_validate(jobs.find(job_id))


@router.delete("/{job_id}", status_code=204)
def cancel(jobs: TheJobs, job_id: int) -> None:
    """Cancel a job, or forget one that has ended. A review that was not done leaves no game behind."""
    jobs.remove(jobs.find(job_id))


@router.get("/{job_id}/file", response_class=FileResponse)
def download(jobs: TheJobs, job_id: int) -> FileResponse:
    """The video that an export made."""
    job = jobs.find(job_id)
    if job.file is None or not job.file.is_file():
        raise NotFound("that job has no file")
    media_type = "image/gif" if job.file.suffix == ".gif" else "video/mp4"
    return FileResponse(job.file, media_type=media_type, filename=job.title)
