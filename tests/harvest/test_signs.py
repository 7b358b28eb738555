"""Signs, phrases and lyrics through the command line."""

import json
import shutil
from pathlib import Path

from lxml import etree
from support import pose_file, rows

SONG = "RAIN HEART SUN RISE BIRD SING WIDE SKY LOVE ROAD SUN RISE BIRD SING WIDE SKY NIGHT STAR"


def label(path, performance):
    Path(path).write_text(
        "start,end,gloss\n" + "".join(f"{s.start:.2f},{s.end:.2f},{g}\n" for s, g in performance.signs)
    )


def figures(result):
    assert result[0] == 0, result[2]
    return {row["measure"]: row["value"] for row in json.loads(result[1])}


def test_isolated_clips_cluster_by_sign(harvest, tmp_path):
    clips = [
        (f"clips/{gloss}{seed}.pose", gloss, seed) for gloss in ("SING", "RAIN", "HEART", "BIRD") for seed in range(3)
    ]
    for name, gloss, seed in clips:
        pose_file(tmp_path / name, gloss, seed)
    Path("truth.csv").write_text("file,gloss\n" + "".join(f"{name},{gloss}\n" for name, gloss, _ in clips))
    harvest("run", "clips", "--isolated")
    signs = rows("corpus/out/segments.csv", level="sign")
    assert len(signs) == 12
    assert all(float(sign["start"]) > 0.4 for sign in signs)
    assert figures(harvest("evaluate", "clusters", "truth.csv", "--json"))["ARI"] == 1


def test_search_finds_a_clip_or_a_span(harvest, tmp_path):
    truth = [span for span, gloss in pose_file(tmp_path / "song.pose", SONG).signs if gloss == "SING"]
    pose_file(tmp_path / "query.pose", "SING", 5)
    harvest("run", "song.pose")
    for query in (["query.pose"], ["song", "--start", truth[0].start, "--end", truth[0].end]):
        hits = json.loads(harvest("search", *query, "--top", 2, "--json")[1])
        assert all(
            span.start < middle < span.end
            for span, middle in zip(truth, sorted((h["start"] + h["end"]) / 2 for h in hits), strict=True)
        )


def test_imported_labels_are_never_scored_against_themselves(harvest, tmp_path):
    label("song.signs.csv", pose_file(tmp_path / "song.pose", SONG))
    harvest("run", "song.pose")
    before = [figures(harvest("evaluate", what, "song.signs.csv", "--json")) for what in ("signs", "clusters")]
    assert harvest("import", "song.signs.csv")[0] == 0
    assert [figures(harvest("evaluate", what, "song.signs.csv", "--json")) for what in ("signs", "clusters")] == before
    assert 30 < before[0]["mF1S"] < 100


def test_sigml_spells_each_sign(harvest, tmp_path):
    pose_file(tmp_path / "song.pose", SONG)
    harvest("run", "song.pose")
    signs = etree.parse(harvest("export", "sigml")[1].strip()).findall("hns_sign")
    assert len(signs) == len(rows("corpus/out/segments.csv", level="sign"))
    assert all(sign.xpath("hamnosys_manual/*[starts-with(name(), 'hamextfinger')]") for sign in signs)


def test_a_list_gives_songs_signers_and_lyrics(harvest, tmp_path):
    for seed, name in enumerate(["één", "two", "three"]):
        pose_file(tmp_path / f"lists/{name}.pose", SONG, seed)
    Path("lists/words.lrc").write_text("[00:01.00]rain heart\n[00:03.00]sun rise bird\nbroken\n[00:06.00]\n")
    Path("lists/all.csv").write_bytes(
        "\ufeffMy covers\r\n\r\nURL;Song;Signer;Lyrics\r\néén.pose;Dawn;Zoë;words.lrc\r\n;;;\r\ntwo.pose;dawn;Bo;words.lrc\r\nthree.pose;Dawn;;\r\n".encode()
    )
    status, _, said = harvest("run", "--list", "lists/all.csv")
    assert status == 0
    assert "words.lrc, line 3: cannot read" in said
    assert "Without lyrics: three." in said
    assert {row["signer"] for row in rows("corpus/out/segments.csv", level="phrase", cluster="1")} == {"Zoë", "Bo", "1"}
    assert [row["line"] for row in rows("corpus/out/covers.csv")] == ["rain heart", "sun rise bird"]
    [eaf] = Path("corpus/out").glob("two.*.eaf")
    assert etree.parse(eaf).xpath("//TIER[@TIER_ID='lyrics']//ANNOTATION_VALUE/text()") == [
        "rain heart",
        "sun rise bird",
    ]
    assert not any(row["gloss"] for row in rows("corpus/out/segments.csv"))


def test_real_songs_without_their_subtitles(harvest, data):
    harvest("run", *(shutil.copy(path, ".") for path in data.glob("songs/*.mp4")))
    found = figures(harvest("evaluate", "phrases", *data.glob("songs/*.repeats.csv"), "--json"))
    assert found["F1 within videos"] > 0.75
    assert found["F1 between videos"] > 0.5
