"""People's labels in tables."""

import shutil
from pathlib import Path

import pytest
from elan import Eaf
from support import pose_file, rows

from harvest.corpus import decisions

NASTY = '=<b>&"$x'


def labelled():
    found = rows("corpus/out/segments.csv", level="sign")
    return [(float(row["start"]), float(row["end"]), row["gloss"]) for row in found if row["verdict"]]


def table(name, *lines, header="source,start,end,gloss"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join([header, *lines]) + "\n", encoding="utf-8")
    return name


def test_peoples_spans_win_and_predictions_fill_the_rest(harvest, song):
    before = song.segments().query("level == 'sign'").start.tolist()
    path = table("labels.csv", 'song.pose,0.5,1.9,"=<b>&""$x"')
    assert "1 label -> song, signer 1, right hand" in harvest("import", path)[2]
    after = song.segments().query("level == 'sign'").start.tolist()
    assert (labelled(), after[1] >= 1.9, after[-3:]) == ([(0.5, 1.9, f"'{NASTY}")], True, before[-3:])
    assert Eaf.current().on()[0] == (0.5, 1.9, NASTY)
    assert "0 new decisions" in harvest("import", path)[2]


def test_a_table_that_is_moved_and_mended_replaces_itself(harvest, song):
    harvest("import", table("a/labels.csv", "song,1,1.5,HAERT", "song,2,2.5,SING", "song,3,3.5,BIRD"))
    old = shutil.copy("a/labels.csv", "old.csv")
    assert harvest("import", table("b/new.csv", "song,1,1.5,HEART", "song,2.1,2.6,SING", "song,3,3.5,BIRD"))[0] == 0
    harvest("import", old, "--yes")
    assert labelled() == [(1, 1.5, "HEART"), (2.1, 2.6, "SING"), (3, 3.5, "BIRD")]


def test_a_few_rows_of_a_large_table_take_nothing_back_and_other_videos_are_not_read(harvest, song, monkeypatch):
    pose_file(Path("other.pose"), "SUN RISE")
    harvest("run", "other.pose")
    harvest("import", table("all.csv", "song,1,1.5,HEART", "song,2,2.5,SING", "other,0.5,1,SUN", "other,1,1.5,RISE"))
    read, of_videos = [], decisions.of_videos
    monkeypatch.setattr(decisions, "of_videos", lambda store, videos: read.append(videos) or of_videos(store, videos))
    assert harvest("import", table("few.csv", "song,1,1.5,HEART", "song,3,3.5,BIRD"), "--yes")[0] == 0
    assert sorted(gloss for *_, gloss in labelled()) == ["BIRD", "HEART", "RISE", "SING", "SUN"]
    assert max(map(len, read)) == 1


def test_its_author_retracts_a_row_by_deleting_it(harvest, song, tmp_path):
    pose_file(tmp_path / "other.pose", "SUN RISE")
    harvest("run", "other.pose")
    harvest("import", table("labels.csv", "song,1,1.5,HEART", "other,1,1.5,SUN"), "--reviewer", "Ann")
    table("labels.csv", "song,1,1.5,HEART")
    assert harvest("import", "labels.csv", "--reviewer", "Bo", "--yes")[0] == 0
    assert (harvest("import", "labels.csv", "--reviewer", "Ann")[0], len(labelled())) == (1, 2)
    assert "1 retracted" in harvest("import", "labels.csv", "--reviewer", "Ann", "--yes")[2]
    assert labelled() == [(1, 1.5, "HEART")]


@pytest.mark.parametrize(
    ("header", "lines", "cause"),
    [
        ("source,von,bis,gloss", ["song,1,2,A"], "its headings are source, gloss, von, bis"),
        ("start,end,gloss", ["1,1.5,A", "2,1500,B"], "line 3: a label ends at 1500 s"),
        ("source,start,end,gloss", ["b/song.pose,1,2,A"], "the corpus has no video b/song.pose"),
        ("start,end,gloss,signer", ["1,2,A,left", "3,4,B,right"], "left and right would be one signer"),
    ],
)
def test_what_is_unclear_is_refused_and_changes_nothing(harvest, song, header, lines, cause):
    status, _, said = harvest("import", table("song.csv", *lines, header=header))
    assert (status, cause in said, labelled()) == (1, True, [])


def test_our_own_tables_are_no_labels(harvest, song):
    harvest("import", Eaf.current().delete(0).save())
    assert "0 new decisions" in harvest("import", "corpus/out")[2]
    for name in ("segments", "decisions", "signs"):
        assert "is a table of ours" in harvest("import", shutil.copy(f"corpus/out/{name}.csv", "."))[2]


def test_a_row_for_each_hand_is_one_sign(harvest, song):
    harvest(
        "import",
        table("song.csv", "1,1.5,A,right", "1.04,1.5,A,left", "3,3.5,B,R", "3,3.5,C,L", header="start,end,gloss,hand"),
    )
    assert sorted(labelled()) == [(1, 1.5, "A"), (3, 3.5, "B"), (3, 3.5, "C")]


def test_elans_tab_export_is_read_like_its_file(harvest, song):
    lines = [
        "GlossR\tanna\t00:00:01.240\t1.24\t00:00:02.000\t2.0\t00:00:00.760\t0.76\t2",
        "Translation\tanna\t00:00:01.000\t1.0\t00:00:03.000\t3.0\t00:00:02.000\t2.0\tTwo",
    ]
    Path("song.txt").write_text("\n".join(lines))
    assert harvest("import", "song.txt")[0] == 0
    assert (labelled(), Eaf.current().on("Translation")) == ([(1.24, 2, "2")], [(1, 3, "Two")])
