"""What a corpus learns from imported labels, through the command line."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from reviewing import answer
from support import pose_file, rows

from annotate.edits.model import GLOSS, Version
from annotate.labelstudio.tasks import Tile, task_data
from harvest import Corpus
from harvest.analysis import adapting, glossing
from harvest.base.options import Options
from harvest.corpus import guesses, learned, learning, segments, statuses, tasks, videos
from harvest.corpus.store import Store
from harvest.exports.pages.figures import learning_curve
from harvest.review.queue import ranked_tasks

WORDS = ["RAIN", "HEART", "SUN", "RISE", "BIRD", "SING", "WIDE", "SKY", "LOVE", "ROAD", "NIGHT", "STAR"]


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("harvest.pipeline.export_report", lambda *_: None)


def song(path, count, seed=0):
    return pose_file(path, " ".join(np.random.default_rng(seed).choice(WORDS, count)), seed).signs


def table(path, signs, later=0.0):
    lines = (f"{span.start + later:.2f},{span.end + later:.2f},{gloss}\n" for span, gloss in signs)
    Path(path).write_text("start,end,gloss\n" + "".join(lines))
    return path


def figures(harvest, *arguments):
    status, output, messages = harvest("evaluate", *arguments, "--json")
    assert status == 0, messages
    return {row["measure"]: row["value"] for row in json.loads(output)}


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    """A song of 110 signs, whose first 70 are imported. Their spans lie later than the machine's."""
    folder = tmp_path_factory.mktemp("annotated")
    signs, corpus = song(folder / "a.pose", 110), Corpus(folder / "corpus")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("harvest.pipeline.export_report", lambda *_: None)
        corpus.run(folder / "a.pose")
        shutil.copytree(folder / "corpus", folder / "before")
        corpus.import_labels(table(folder / "a.csv", signs[:70], later=0.16))
    table(folder / "a.all.csv", signs, later=0.16)
    return folder


@pytest.fixture
def here(annotated, harvest, tmp_path):
    shutil.copytree(annotated, tmp_path, dirs_exist_ok=True)
    return Store(tmp_path / "corpus", create=False)


def test_imported_labels_give_suggestions_and_better_cuts_for_the_rest(harvest, here):
    found = figures(harvest, "glosses", "a.all.csv")
    assert found["true signs"] == 40
    assert found["signs rightly pre-glossed"] > 0.5
    assert found["precision of the suggestions"] > 0.8
    signs = rows("corpus/out/signs.csv")
    assert not any(sign["gloss"] and sign["suggestion"] for sign in signs)
    progress = learning.progress(here)
    assert (progress.glossed, progress.suggested) == (70, sum(bool(sign["suggestion"]) for sign in signs))
    assert str(progress) in "".join(harvest("status")[1:])
    assert figures(harvest, "glosses", "a.csv")["precision of those"] == pytest.approx(progress.precision, abs=1e-3)
    before, after = (figures(harvest, "signs", "a.all.csv", "--corpus", name)["mF1S"] for name in ("before", "corpus"))
    assert after > before + 15


def test_a_few_more_labels_move_no_other_span_and_leave_the_phonemes_alone(harvest, here, monkeypatch):
    def spans():
        return {(row["level"], row["start"], row["end"]) for row in rows("corpus/out/segments.csv")}

    before, lines = spans(), Path("a.all.csv").read_text().splitlines()
    monkeypatch.setattr("cluster.phonemes.cluster_phonemes", None)
    Path("a.csv").write_text("\n".join(lines[:74]))
    assert harvest("import", "a.csv")[0] == 0
    assert max((float(start) for _, start, _ in before ^ spans()), default=0) < float(lines[75].split(",")[0])
    assert rows("corpus/out/segments.csv", level="phoneme", cluster="1")


def test_a_refit_leaves_the_signs_of_a_waiting_task_where_they_are(harvest, here):
    store = Store(Path("before"), create=False)
    last = [sign.key for sign in segments.of_video(store, videos.every(store)[0].id, "sign")][-10:]
    tasks.save(store, "task", last[:5])
    tasks.note_on_server(store, {"task": ("link", True)})
    harvest("import", "a.csv", "--corpus", "before")
    assert adapting.correction(store) is not None
    assert [sign.key for sign in segments.at(store, last)] == last[:5]


def test_an_interrupted_import_ends_as_one_that_was_not(harvest, here, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("harvest.analysis.glossing.guess", None)
        with pytest.raises(TypeError):
            Corpus("before").import_labels("a.csv")
    Corpus("before").refresh()
    assert rows("before/out/signs.csv") == rows("corpus/out/signs.csv")


def test_guessing_for_some_signs_follows_a_label_and_a_renamed_gloss(harvest, here, monkeypatch):
    def guessed():
        return dict(guesses.every(here))

    def change(edit):
        Path("a.csv").write_text(edit(Path("a.csv").read_text()))
        Corpus("corpus").import_labels("a.csv", confirm=lambda _: True)
        consensus = statuses.consensus(here)
        assert not glossing.is_due(here, consensus)
        return {video.id: video for video in videos.every(here)}, consensus, []

    before, line = guessed(), Path("a.all.csv").read_text().splitlines()[90]
    with monkeypatch.context() as patch:
        patch.setattr(glossing, "gloss", lambda *_: None)
        state = change(lambda text: text.replace("RAIN", "SHOWER") + line)
    keys = segments.features(here, "sign", list)[1]
    glossing.gloss_some(here, *state, [key for key in keys if key not in before])
    some = guessed()
    assert some.keys() <= {*keys}
    assert not any("RAIN" in guess.glosses for guess in some.values())
    assert learning.progress(here).glossed == 71

    glossing.gloss(here, *state)
    suggestions = [(some[key].suggestion, guess.suggestion) for key, guess in guessed().items() if key in some]
    assert ("SHOWER", "SHOWER") in suggestions
    assert np.mean([one == other for one, other in suggestions]) > 0.95


def test_the_machine_learns_nothing_from_its_own_suggestions(harvest, here):
    before = rows("corpus/out/signs.csv")
    [eaf] = Path("corpus/out").glob("*.eaf")
    assert harvest("import", shutil.copy(eaf, "untouched.eaf"))[0] == 0
    assert harvest("cluster")[0] == 0
    assert any(sign["suggestion"] for sign in before)
    assert rows("corpus/out/signs.csv") == before


def test_the_queue_asks_whether_signs_have_a_gloss_and_learns_from_the_answer(here):
    def queue():
        return list(ranked_tasks(here, "sign", statuses.consensus(here), ()))

    tasks = queue()
    assert [task.gain for task in tasks] == sorted((task.gain for task in tasks), reverse=True)
    task = next(task for task in tasks if task.gloss and len(task.members) > 2)
    keys = [member.key for member in task.members]
    data = task_data(
        "key", "", [Tile(key.id, "", "") for key in keys], [], [Version(keys[0], {GLOSS: ""})], gloss="SUN"
    )
    assert data["question"].startswith("Are these all SUN?")

    answer(here, task, keys[1:])
    Corpus("corpus").refresh()
    assert {statuses.consensus(here).status[key].gloss for key in keys[1:]} == {task.gloss}
    assert learning.progress(here).glossed == 70 + len(keys[1:])
    assert task.gloss not in guesses.at(here, keys)[keys[0]].glosses
    assert not any(one.gloss == task.gloss and {m.key for m in one.members} & {*keys} for one in queue())


def test_a_slip_and_two_glosses_for_one_sign_are_listed_and_the_curve_is_drawn(harvest, here):
    labels = [line.split(",") for line in Path("a.all.csv").read_text().splitlines()[:100]]
    slip = next(label for label in labels if label[2] == "SUN")
    slip[2] = "ROAD"
    for label in [label for label in labels if label[2] == "RAIN"][::2]:
        label[2] = "SHOWER"
    Path("b.csv").write_text("\n".join(map(",".join, labels)))
    status, _, messages = harvest("import", "b.csv", "--corpus", "before", "--video", "a.pose")
    assert status == 0, messages
    assert {"RAIN", "SHOWER"} in [{row["gloss"], row["other_gloss"]} for row in rows("before/out/lookalikes.csv")]
    assert [float(row["start"]) for row in rows("before/out/doubts.csv", likelier="SUN")] == [float(slip[0])]
    [chart] = learning_curve(Store(Path("before"), create=False)).charts
    assert chart.series["first guess"][-1] > chart.series["first guess"][0]


def test_after_an_import_the_clusters_that_are_printed_are_those_that_are_written(harvest, here):
    status, output, _ = harvest("cluster", "--radius", 0.02)
    [chosen] = [line.split() for line in output.splitlines() if line.endswith("True")]
    written = {sign["cluster"] for sign in rows("corpus/out/signs.csv")} - {""}
    assert (status, int(chosen[2])) == (0, len(written))


def test_another_corpus_teaches_until_the_video_is_removed_from_it(harvest, here, tmp_path):
    table("b.csv", song(tmp_path / "b.pose", 20, seed=1), later=0.16)
    assert "70 glossed signs" in harvest("run", "b.pose", "--corpus", "learner", "--learn-from", "corpus")[2]
    learner = Corpus("learner")
    assert figures(harvest, "glosses", "b.csv", "--corpus", "learner")["of those: first guess right"] > 0.7
    assert adapting.correction(learner._store) is not None
    assert not any(sign["gloss"] for sign in rows("learner/out/signs.csv"))

    guessed = rows("learner/out/signs.csv")
    here.db.close()
    Path("corpus").rename("away")
    learner.cluster()
    assert rows("learner/out/signs.csv") == guessed

    Path("away").rename("corpus")
    Corpus("corpus").remove("a.pose", lambda _: True)
    learner.refresh()
    assert not any(sign["alternatives"] for sign in rows("learner/out/signs.csv"))
    for store in (learner._store, Store(Path("corpus"), create=False)):
        assert adapting.correction(store) is None
        assert not learned.held_out(store)
        assert not any(learned.taught(store, name) for name in learned.TEACHERS.get(store))


def test_a_corpus_keeps_its_teacher_and_its_precision_until_told_otherwise(harvest, here, tmp_path):
    def count(column):
        return sum(bool(sign[column]) for sign in rows("learner/out/signs.csv"))

    song(tmp_path / "b.pose", 20, seed=1)
    Corpus("learner").run("b.pose", Options(learn_from=["corpus"], precision=1))
    assert count("alternatives") > count("suggestion") == 0
    assert harvest("run", "--precision", 0.5, "--corpus", "learner")[0] == 0
    assert count("suggestion") > 10
    assert harvest("run", "--learn-alone", "--corpus", "learner")[0] == 0
    assert count("alternatives") == 0


@pytest.mark.parametrize(
    ("folder", "reason"), [("corpus", "is this corpus"), ("before", "nothing to learn"), ("nowhere", "no corpus")]
)
def test_a_corpus_that_cannot_teach_is_refused(harvest, here, folder, reason):
    status, _, messages = harvest("run", "--learn-from", folder)
    assert status == 1
    assert reason in messages
