"""What people disagree on, and where to go to settle it."""

from dataclasses import dataclass

from annotate.edits.model import task_origin
from annotate.edits.state import sign_states
from annotate.edits.wording import by_author
from annotate.segments import SegmentKey
from annotate.text import clock
from harvest.corpus import decisions, statuses, tasks, videos
from harvest.corpus.store import Store


@dataclass(frozen=True)
class Dispute:
    key: SegmentKey
    sign: str  # its id
    video: str  # its name
    said: str
    where: tuple[str, ...]  # the video's ELAN file, and links to the tasks in which it arose

    def __str__(self) -> str:
        return f"{self.video} at {clock(self.key.start)}: {self.said}. See {' or '.join(self.where)}"


def listed(store: Store) -> list[Dispute]:
    """In order of video and time. Those on people's own tiers are among them."""
    states = sign_states(decisions.of_videos(store, statuses.with_disputes(store)))
    disputed = sorted((state for state in states if state.disputed), key=lambda s: (s.key.video, s.key.start))
    held, found = {video.id: video for video in videos.every(store)}, []
    links = {task_origin(task): link for task, link in tasks.links(store).items()} if disputed else {}
    for state in disputed:
        video, said = held[state.key.video], by_author(state.disputed)
        own = dict.fromkeys(links[edit.origin] for edit in state.disputed if edit.origin in links)
        where = str(store.out / f"{video.stem}.eaf"), *own
        found.append(
            Dispute(state.key, state.id, video.name, f"on {state.tier}, {said}" if state.tier else said, where)
        )
    return found
