"""A large corpus is updated in place. Here a small one stands in for it."""

import random
import shutil
import sys
from contextlib import closing
from itertools import combinations, count
from pathlib import Path

import pytest
from elan import Eaf
from support import Said, pose_file, rows

from annotate.decisions import Consensus
from annotate.edits.history import History
from annotate.edits.merge import Submission, merge
from annotate.labelstudio.answers import TaskAnswer, as_answered, shown_in
from harvest import Corpus
from harvest.analysis import update
from harvest.corpus import batches, decisions, parts, segments, settings, sign_index, statuses
from harvest.corpus.store import Store
from harvest.demo import example_signs

CHORUS = "SUN RISE BIRD SING WIDE SKY"
TEXTS = [f"RAIN {CHORUS} HEART {CHORUS}", f"LOVE {CHORUS} HEART RAIN", "HEART RAIN LOVE HEART RAIN", "NIGHT STAR NIGHT"]
LYRICS = "1\n00:00:00,500 --> 00:00:03,000\nlove sun rise bird\n\n2\n00:00:03,000 --> 00:00:06,000\nsing wide sky\n"
TASKS = count()


@pytest.fixture(scope="module", autouse=True)
def every_corpus_is_large():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(update, "LARGE", 0)
        patch.setattr(update, "MOST_PLACED", 2)
        patch.setattr("harvest.analysis.glossing.CHANGED", 9)
        patch.setattr("harvest.corpus.clips.make_clips", lambda *_: [])  # drawing them is most of the time
        yield


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    signs = [pose_file(folder / f"v{seed}.pose", text, seed).signs for seed, text in enumerate(TEXTS)]
    (folder / "v1.srt").write_text(LYRICS)
    with Corpus(folder / "corpus") as corpus:
        corpus.run(sorted(folder.glob("*.pose")))
        corpus.import_labels(labels(folder / "first.csv", "v0", signs[0][:8]))
    return folder, signs


@pytest.fixture
def corpus(made, tmp_path, monkeypatch):
    shutil.copytree(made[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    with Corpus(reporter=Said()) as opened:
        opened._store.db.execute("PRAGMA synchronous = OFF")
        opened.refresh()
        yield opened
        assert not opened._reporter.failures


def labels(path, video, signs):
    lines = [f"{video},{span.start + 0.01:.3f},{span.end:.3f},{gloss}" for span, gloss in signs]
    Path(path).write_text("\n".join(["video,start,end,gloss", *lines]))
    return path


def answer(corpus, keys, verdict="accept", gloss="", struck=(), flags=()):
    """As a pull stores it."""
    store, data = corpus._store, {"key": f"task{next(TASKS)}"}
    shown, given = shown_in(data, keys), TaskAnswer(verdict, {key.id for key in struck}, frozenset(flags), "", "")
    submission = Submission(
        "task", data["key"], data["key"], "1", "ann", shown, as_answered(data, shown, given, [gloss], "ann")
    )
    history = History(decisions.of_videos(store, {key.video for key in keys}))
    decisions.append(store, batches.begin(store, "pull"), merge(history, submission), "ann")


def undecided(corpus, level="sign"):
    """Of each cluster, the members that nobody has seen; the most first."""
    status, found = statuses.consensus(corpus._store).status, segments.clusters(corpus._store, level)
    return sorted(([s.key for s in own if s.key not in status] for own in found), key=len, reverse=True)


def files(folder="corpus"):
    out = Path(folder, "out")
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in out.rglob("*") if path.is_file()}


def clusters(level):
    found = rows("corpus/out/segments.csv", level=level)
    return {(row["video"], row["hand"], row["start"], row["end"]): row["cluster"] for row in found}


def written_anew():
    """What out/ holds when it is written from nothing."""
    shutil.rmtree("copy", ignore_errors=True)
    shutil.copytree("corpus", "copy/corpus", ignore=shutil.ignore_patterns("out", ".*"))
    with Corpus("copy/corpus") as copy:
        copy._store.db.execute("PRAGMA synchronous = OFF")
        parts.drop_all(copy._store)
        sign_index.LAYOUT.set(copy._store, "")
        copy.refresh()
    return files("copy/corpus")


def assert_up_to_date(corpus):
    ours, anew, store = files(), written_anew(), corpus._store
    # A cluster's suggestions are ranked again only when it changes, and a skeleton says when its track was written.
    compared = {name for name in {*ours, *anew} if not name.endswith(("suggestions.csv", ".track.js"))}
    assert [
        name for name in sorted(compared) if ours.get(name, b"").count(b"\n") > 1 and ours[name] != anew.get(name)
    ] == []
    assert anew.keys() <= ours.keys() and {n: ours[n] for n in anew if ".timeline" in n}.items() <= anew.items()
    listed = [row for row in rows("corpus/out/suggestions.csv") if row["from"] == "dictionary"]
    known = set(corpus.dictionary().entries().gloss)
    assert {row["cluster"] for row in listed} == set(clusters("sign").values()) - {""}
    assert {row["suggestion"] for row in listed} <= known
    assert {
        gloss for row in rows("corpus/out/signs.csv") for gloss in row["alternatives"].split(" | ") if gloss
    } <= known

    with closing(Store(store.folder, create=False)) as other:
        kept, plain = statuses.consensus(other), Consensus(e for e in decisions.every(other) if not e.tier)
        for said in (kept, plain):
            said.all = said.status, said.together(), said.apart(), said.denied(), said.disputes, said.answered_tasks
        assert kept.all == plain.all
    numbers = {s.key: s.cluster for video in corpus.videos().id for s in segments.of_video(store, video)}
    assert {key for key, one in plain.status.items() if one.verdict != "moved"} == plain.status.keys() & numbers.keys()
    groups = [{numbers[key] for key in group} for group in plain.together() if len(group) > 1]
    assert all(len(own) == 1 and None not in own for own in groups)
    assert not any(numbers[one] and numbers[one] == numbers[other] for one, other in plain.apart())
    assert not any(numbers[key] for key, one in plain.status.items() if one.verdict == "not a sign")
    for level in ("sign", "phoneme", "phrase"):
        assert all(len(own) > 1 and len({s.cluster for s in own}) == 1 for own in segments.clusters(store, level))
        assert not segments.unplaced(store, level)


def test_after_each_kind_of_change_out_is_as_if_written_anew(corpus, made):
    def add_clip():
        pose_file(Path("new.pose"), f"ROAD {CHORUS} ROAD", 9)
        corpus.run("new.pose")

    def review():
        first, second, third, *_ = undecided(corpus)
        answer(corpus, first, gloss="FIRST", struck=first[-1:])
        answer(corpus, second, "reject")
        answer(corpus, third[:1], "reject", flags=["not-a-sign"])
        answer(corpus, undecided(corpus, "phoneme")[0][:2], "reject")
        answer(corpus, undecided(corpus, "phrase")[0][:2], gloss="CHORUS")

    def add_lyrics():
        Path("v0.srt").write_text(LYRICS)
        corpus.run("v0.pose")

    def name_signer():
        Path("list.csv").write_text("source,signer,region\nv2.pose,Ana,north\n")
        corpus.run(listing="list.csv")

    steps = [
        add_clip,
        lambda: corpus.import_labels(labels("more.csv", "v2", [*made[1][2][:2], (made[1][2][2][0], "OTHER")])),
        corpus.undo,
        review,
        lambda: corpus.import_labels(Eaf.current("v3").type(0, "TYPED").add(0, 1, "Hello", "Translation").save()),
        lambda: corpus.review.retract("ann"),
        add_lyrics,
        name_signer,
        lambda: corpus.dictionary().add(example_signs(Path("signs")), workers=0),
        lambda: corpus.export("csv", descriptions=True),
        lambda: corpus.import_labels(
            Eaf.current("v1").move(2, end=Eaf.current("v1").on()[2][1] - 0.1).delete(0).save()
        ),
        lambda: [path.unlink() for path in Path("corpus/out").glob("[sv][i0]*")],
    ]
    clusterings = settings.CLUSTERINGS.get(corpus._store)
    for step in steps:
        step()
        corpus.refresh()
        assert_up_to_date(corpus)
    assert settings.CLUSTERINGS.get(corpus._store) == clusterings


def test_an_answer_cuts_no_video_and_leaves_other_videos_files_alone(corpus, monkeypatch):
    sign = undecided(corpus)[0][0]
    before, numbers = {path: path.stat().st_mtime_ns for path in Path("corpus/out").rglob("*.eaf")}, clusters("sign")
    monkeypatch.setattr("harvest.analysis.recutting.segment_video", None)
    answer(corpus, [sign], "unsure")
    corpus.refresh()
    [written] = [path for path, time in before.items() if path.stat().st_mtime_ns != time]
    assert sign.video[:8] in written.name and clusters("sign") == numbers


def test_a_new_boundary_runs_no_boundary_network_and_gives_the_signs_of_a_whole_cut(corpus, made, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("harvest.analysis.segmenting.estimate_frames", None)
        corpus.import_labels(labels("more.csv", "v2", made[1][2][1:3]))
    kept = corpus.table("signs")[["video", "hand", "start", "end", "kind", "hamnosys"]]
    corpus.cluster()
    assert corpus.table("signs")[kept.columns].equals(kept)


def test_workers_write_the_same_elan_files(corpus, monkeypatch):
    here = {path: path.read_bytes() for path in Path("corpus/out").glob("*.eaf")}
    for path in here:
        path.unlink()
    monkeypatch.setattr("harvest.exports.elan.WORTH_WORKERS", 0)
    monkeypatch.setattr("annotate.elan.fill.Filler.put", None)  # in this process only
    corpus.refresh()
    assert len(here) == len(TEXTS) and {path: path.read_bytes() for path in here} == here


def test_new_videos_join_the_clusters_and_phrases_much_as_when_all_is_clustered_anew(corpus):
    before = {level: clusters(level) for level in ("sign", "phoneme", "phrase")}
    for seed, text in enumerate([f"ROAD {CHORUS} STAR", "LOVE ROAD NIGHT HEART"], 10):
        pose_file(Path(f"{seed}.pose"), text, seed)
        corpus.run(f"{seed}.pose")
    in_place = {level: clusters(level) for level in before}
    assert all(in_place[level][key] == n for level in before for key, n in before[level].items() if n)
    assert set(in_place["phrase"].values()) == set(before["phrase"].values())
    assert len(in_place["phrase"]) > len(before["phrase"])

    corpus.cluster()
    for level, least in {"sign": 0.8, "phoneme": 0.5}.items():
        ours, anew = (
            {pair for pair in combinations(sorted(found), 2) if found[pair[0]] == found[pair[1]] != ""}
            for found in (in_place[level], clusters(level))
        )
        assert 2 * len(ours & anew) / (len(ours) + len(anew)) >= least
    with Corpus("at once") as other:
        other.run(sorted(map(str, Path().glob("*.pose"))))
        other.import_labels("first.csv")
        other.cluster()
        assert other.segments().drop(columns="source").equals(corpus.segments().drop(columns="source"))


def test_clusters_keep_their_numbers_when_a_corpus_outgrows_them(corpus, monkeypatch):
    before, clusterings = clusters("sign"), settings.CLUSTERINGS.get(corpus._store)
    monkeypatch.setattr(update, "MOST_PLACED", 0.2)
    pose_file(Path("new.pose"), f"ROAD {CHORUS} ROAD", 9)
    corpus.run("new.pose")
    assert settings.CLUSTERINGS.get(corpus._store) == clusterings + 1
    kept = [clusters("sign")[key] == number for key, number in before.items() if number]
    assert sum(kept) >= 0.9 * len(kept)


def test_an_update_that_is_stopped_at_20_random_points_ends_the_same(corpus, made, monkeypatch):
    """The folder is copied just before each commit and each renaming, as a kill would leave it."""
    pose_file(Path("new.pose"), f"ROAD {CHORUS} ROAD", 9)
    with monkeypatch.context() as patch:
        patch.setattr(Corpus, "_update", lambda *_: None)
        corpus.run("new.pose")
        corpus.import_labels(labels("more.csv", "v2", made[1][2][:3]))
    answer(corpus, undecided(corpus)[0], gloss="FIRST")
    copies, watching, db = [], [True], corpus._store.db

    def copy():
        if watching:
            copies.append(shutil.copytree("corpus", f"{len(copies)}/corpus", ignore=shutil.ignore_patterns(".*.lock")))

    sys.addaudithook(lambda event, _: event == "os.rename" and copy())
    db.set_trace_callback(
        lambda sql: (sql == "COMMIT" or not (db.in_transaction or sql[:6] in "SELECT PRAGMA")) and copy()
    )
    corpus.refresh()
    watching.clear()
    unbroken = files()
    for folder in random.Random(0).sample(copies, 20):
        with Corpus(folder) as stopped:
            stopped._store.db.execute("PRAGMA synchronous = OFF")
            stopped.run()
        assert [name for name, content in files(folder).items() if content != unbroken.get(name)] == []


def test_a_removed_video_leaves_nothing_in_what_is_kept_and_clusters_keep_their_numbers(corpus):
    before, [video] = clusters("sign"), corpus.videos().query("name == 'v3'").id
    corpus.remove(video)
    assert video.encode() not in b"".join([Path("corpus/corpus.db").read_bytes(), *files().values()])
    kept = [number == before[key] for key, number in clusters("sign").items() if number]
    assert sum(kept) >= 0.8 * len(kept)
