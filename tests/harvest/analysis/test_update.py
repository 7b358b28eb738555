import json
from collections import Counter
from pathlib import Path

from support import pose_file, rows

from harvest import Corpus
from harvest.analysis import recutting
from harvest.corpus import tracks
from harvest.demo import perform


def test_adding_a_video_recomputes_no_other(harvest, tmp_path, monkeypatch):
    for seed in range(2):
        pose_file(tmp_path / f"{seed}.pose", "SUN RISE", seed)
    harvest("run", "0.pose")
    loaded, read = [], tracks.opened
    monkeypatch.setattr(tracks, "opened", lambda path, **how: loaded.append(path.stem) or read(path, **how))
    monkeypatch.setattr("harvest.corpus.clips.make_clips", lambda *_: [])
    harvest("run", "1.pose")
    assert set(loaded) == {rows("corpus/out/segments.csv", source="1.pose")[0]["video"]}


def test_dask_cuts_and_searches_for_repeats_with_the_same_result(harvest, tmp_path):
    from distributed import Client, get_task_stream

    for seed in range(2):
        pose_file(tmp_path / f"in/{seed}.pose", "SUN RISE BIRD SING WIDE SKY", seed)
    harvest("run", "in", "--corpus", "here")
    private = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None, "worker_dashboard_address": None}
    with Client(processes=False, n_workers=1, threads_per_worker=1, **private) as client, get_task_stream() as jobs:
        assert harvest("run", "in", "--scheduler", client.scheduler.address)[0] == 0
    assert Counter(job["key"].partition("-")[0] for job in jobs.data) == {"_cut": 2, "repeats_between": 1}
    assert rows("corpus/out/segments.csv") == rows("here/out/segments.csv")
    assert rows("corpus/out/phrases.csv")


def test_a_film_is_cut_while_the_next_is_tracked_and_not_again(harvest, tmp_path, monkeypatch):
    for gloss in ("SUN", "RAIN"):
        perform([gloss]).film(tmp_path / f"{gloss}.mp4")
    tracked, cut = [], recutting.segment_video
    monkeypatch.setattr("harvest.corpus.clips.make_clips", lambda *_: [])
    monkeypatch.setattr(
        recutting, "segment_video", lambda *job: tracked.append(len([*Path("corpus/tracks").iterdir()])) or cut(*job)
    )
    assert harvest("run", "SUN.mp4", "RAIN.mp4", "--workers", 1)[0] == 0
    assert tracked == [1, 2]


def test_a_decision_keeps_a_videos_phrases_without_finding_them_again(harvest, tmp_path, monkeypatch):
    pose_file(tmp_path / "a.pose", "SUN RISE BIRD SING WIDE SKY " * 3, 0)
    harvest("run", "a.pose")
    before = [row for row in rows("corpus/out/segments.csv") if row["level"] == "phrase"]
    monkeypatch.setattr("harvest.analysis.segmenting.track_windows", None)
    Path("a.csv").write_text("source,start,end,gloss\na.pose,0.1,0.3,EARLY\n")
    assert harvest("import", "a.csv")[0] == 0
    after = rows("corpus/out/segments.csv")
    assert [row for row in after if row["level"] == "phrase"] == before != []
    assert json.loads(harvest("status", "--json")[1])["segments"] == Counter(row["level"] for row in after)


def test_a_glossed_sign_becomes_an_example_and_its_cluster_stays_together(harvest, tmp_path):
    song = pose_file(tmp_path / "song.pose", "HEART SING RAIN HEART SING RAIN HEART")
    harvest("run", "song.pose")
    heart, sing = song.signs[0][0], song.signs[1][0]
    Path("song.csv").write_text(
        f"start,end,gloss\n{heart.start:.2f},{heart.end:.2f},HEART\n{sing.start:.2f},{sing.end:.2f},PT:1\n"
    )
    harvest("import", "song.csv")
    [confirmed] = rows("corpus/out/segments.csv", gloss="HEART")
    assert [row["gloss"] for row in rows("corpus/out/segments.csv", level="sign", cluster=confirmed["cluster"])] == [
        "HEART",
        "",
        "",
    ]
    assert rows("corpus/out/suggestions.csv", cluster=confirmed["cluster"])[0]["suggestion"] == "HEART"
    assert Corpus().dictionary().entries().gloss.tolist() == ["HEART"]
