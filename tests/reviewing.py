"""A reviewer's answer to a task of the queue, stored as a pull stores it."""

from annotate.edits.history import History
from annotate.edits.merge import Submission, merge
from annotate.edits.model import GLOSS, Version, task_origin
from annotate.labelstudio.answers import TaskAnswer, as_answered
from annotate.labelstudio.tasks import task_key
from harvest.corpus import batches, decisions, statuses
from harvest.corpus.store import now


def answer(store, task, kept, typed=""):
    """Accept the task, striking out all clips but `kept`. Without any, reject it."""
    keys, status = [member.key for member in task.members], statuses.consensus(store).status
    data = {"key": task_key(keys, task.gloss), "gloss": task.gloss}
    shown = [
        Version(one.key, {GLOSS: status[one.key].gloss if one.key in status else ""}, one.id) for one in task.members
    ]
    struck = frozenset(key.id for key in keys if kept and key not in kept)
    said = TaskAnswer("accept" if kept else "reject", struck, frozenset(), "", typed)
    returned = as_answered(data, shown, said, [typed], "ana")
    submission = Submission("task", task_origin(data["key"]), f"{data['key']} ana", now(), "ana", shown, returned, [])
    changes = merge(History(decisions.of_videos(store, {key.video for key in keys})), submission)
    with store.transaction():
        decisions.append(store, batches.begin(store, "pull"), changes, "ana")
