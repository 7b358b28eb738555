"""Our ELAN files, edited by several people and imported in any order."""

import json
import shutil
from pathlib import Path

import av
import numpy as np
import pytest
from elan import LEFT, RIGHT, Eaf, own_file
from support import encode, rows, with_sound

from harvest import Corpus
from harvest.corpus import segments


def signs():
    found = rows("corpus/out/segments.csv", level="sign")
    return [(float(row["start"]), float(row["end"]), row["gloss"], row["verdict"]) for row in found]


def glosses():
    return [gloss for _, _, gloss, _ in signs() if gloss]


def ids():
    return Corpus().table("signs").id.tolist()


def test_only_what_a_person_changed_is_taken(harvest, song):
    assert "nothing to import" in harvest("import", Eaf.current().path)[2]
    before, named = signs(), ids()
    edited = Eaf.current().type(0, "HEART").move(1, end=before[1][1] - 0.1).delete(2).save()
    status, _, said = harvest("import", edited)
    assert (status, "gloss HEART" in said, "deleted" in said, "3 new decisions" in said) == (0, True, True, True)
    assert signs() == [
        (*before[0][:2], "HEART", "corrected"),
        (before[1][0], round(before[1][1] - 0.1, 3), "", "annotated"),
        (*before[2][:3], "not a sign"),
        *before[3:],
    ]
    assert ids()[:2] == named[:2]
    assert "0 new decisions" in harvest("import", "corpus/out", "corpus/backups")[2]


def test_after_an_import_there_is_one_current_file_and_a_backup(harvest, song):
    path = Eaf.current().type(0, "ONE").save()
    mine = path.read_bytes()
    harvest("import", Eaf(path).type(1, "TWO").save("colleague.eaf"))
    assert (path.read_bytes(), len(list(path.parent.glob("*.eaf")))) == (mine, 2)
    harvest("import", path)
    assert list(path.parent.glob("*.eaf")) == [path]
    assert [value for *_, value in Eaf(path).on()][:2] == ["ONE", "TWO"]
    assert [backup.read_bytes() for backup in Path("corpus/backups").iterdir()] == [mine]


@pytest.mark.parametrize("names", [["--reviewer", "Ann", "--reviewer", "Bo"], []])
def test_two_people_gloss_copies_of_one_file(harvest, song, names):
    given = Eaf.current()
    harvest("import", given.copy().type(0, "ONE").save(f"ann/{given.path.name}"), *names[:2])
    assert harvest("import", given.copy().type(1, "TWO").save(f"bo/{given.path.name}"), *names[2:])[0] == 0
    assert glosses() == ["ONE", "TWO"]


def test_work_that_is_passed_on_stays_its_authors(harvest, song):
    ann = Eaf.current().type(0, "ONE")
    harvest("import", ann.save("ann.eaf"), "--reviewer", "Ann")
    harvest("import", ann.type(1, "TWO").save("bo.eaf"), "--reviewer", "Bo")
    assert song.table("decisions")[["reviewer", "gloss"]].values.tolist() == [["Ann", "ONE"], ["Bo", "TWO"]]


def test_an_untouched_copy_or_a_missing_tier_takes_nothing_back(harvest, song):
    untouched = Eaf.current()
    harvest("import", Eaf.current().type(0, "ONE").save())
    before = signs()
    for path in (untouched.save(), untouched.save("backup.eaf"), Eaf.current().delete_tier(RIGHT).save("less.eaf")):
        assert harvest("import", path, "--yes")[0] == 0
        assert signs() == before


@pytest.mark.parametrize("reopened", [True, False])
def test_a_boundary_can_be_moved_back(harvest, song, reopened):
    start, end, *_ = signs()[0]
    file = Eaf.current().type(0, "ONE").move(0, start=start + 0.1)
    harvest("import", file.save())
    assert signs()[0][:3] == (round(start + 0.1, 3), end, "ONE")
    assert harvest("import", (Eaf.current() if reopened else file).move(0, start=start).save())[0] == 0
    assert signs()[0][:3] == (start, end, "ONE")


def test_deleted_signs_stay_deleted(harvest, song):
    count = len(Eaf.current().on())
    harvest("import", Eaf.current().delete(1).delete(1).save())
    harvest("import", Eaf.current().type(0, "ONE").save())
    assert (len(Eaf.current().on()), [sign[3] for sign in signs()][1:3]) == (count - 2, ["not a sign"] * 2)


def test_deleting_peoples_work_needs_leave(harvest, song):
    harvest("import", Eaf.current().type(0, "ONE").save())
    path = Eaf.current().delete(0).type(0, "TWO").save()
    status, _, said = harvest("import", path)
    assert (status, "would take back" in said, "--yes" in said, glosses()) == (1, True, True, ["ONE", "TWO"])
    assert (harvest("import", path, "--yes")[0], glosses()) == (0, ["TWO"])


def test_different_glosses_are_a_dispute_until_someone_settles_it(harvest, song):
    given = Eaf.current()
    harvest("import", given.copy().type(0, "ONE").save("a.eaf"), given.copy().type(0, "UNO").save("b.eaf"))
    [dispute] = json.loads(harvest("status", "--json")[1])["disputes"]
    assert signs()[0][2:] == ("", "disputed")
    assert all(text in dispute for text in ("ONE", "UNO", given.path.name))
    assert "UNO" in Eaf.current().on(f"{RIGHT} dispute")[0][2]
    harvest("import", Eaf.current().type(0, "ONE").save())
    assert (signs()[0][2:], song.summary().disputes) == (("ONE", "corrected"), [])


def test_deleting_the_note_settles_a_dispute_as_the_sign_stands(harvest, song):
    given, (start, end, *_) = Eaf.current(), signs()[0]
    harvest("import", *(given.copy().move(0, end=end - by).save(f"{by}.eaf") for by in (0.1, 0.2)))
    assert signs()[0][3] == "disputed"
    assert harvest("import", Eaf.current().delete(0, f"{RIGHT} dispute").save())[0] == 0
    assert signs()[0] == (start, round(end - 0.1, 3), "", "annotated")


def test_a_deletion_and_a_gloss_that_it_had_not_seen_are_a_dispute(harvest, song):
    given = Eaf.current()
    harvest("import", given.copy().type(0, "ONE").save("a.eaf"), given.copy().delete(0).save("b.eaf"))
    assert signs()[0][3] == "disputed"


def test_one_person_nudges_a_sign_that_another_glossed(harvest, song):
    given, (start, end, *_) = Eaf.current(), signs()[0]
    harvest("import", given.copy().type(0, "ONE").save("a.eaf"), "--reviewer", "Ann")
    harvest("import", given.copy().move(0, end=end - 0.04).save("b.eaf"), "--reviewer", "Bo")
    assert signs()[0] == (start, round(end - 0.04, 3), "ONE", "annotated")


@pytest.mark.parametrize("reopened", [True, False])
def test_an_old_copy_does_not_bring_a_typo_back(harvest, song, reopened):
    file = Eaf.current().type(0, "HAERT")
    old = file.copy().type(1, "SING")
    harvest("import", file.save())
    harvest("import", (Eaf.current() if reopened else file).type(0, "HEART").save())
    harvest("import", old.save("old copy.eaf"), "--yes")
    assert glosses() == ["HEART", "SING"]


def test_a_media_offset_with_a_shift_is_no_edit(harvest, film):
    harvest("run", shutil.copy(film, "canción 1.mp4"))
    given = Eaf.current()
    [link] = given.root.xpath("//MEDIA_DESCRIPTOR")
    assert link.get("MEDIA_URL").endswith("/canción 1.mp4")
    assert (given.path.parent / link.get("RELATIVE_MEDIA_URL")).is_file()
    tier = max(RIGHT, LEFT, key=lambda name: len(given.on(name)))
    assert "1 new decision" in harvest("import", given.offset(500, -500).type(0, "ONE", tier).save())[2]
    assert glosses() == ["ONE"]


def test_a_picture_that_starts_after_its_sound_sets_the_media_offset(harvest, film):
    with av.open(str(film)) as container:
        images = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    with_sound(Path("late.mkv"), encode(Path("picture.mp4"), images, 1 + np.arange(len(images)) / 25), 2)
    harvest("run", "late.mkv")
    given = Eaf.current()
    assert int(given.root.find("HEADER/MEDIA_DESCRIPTOR").get("TIME_ORIGIN")) == pytest.approx(1000, abs=70)
    assert sorted(one[:2] for tier in (RIGHT, LEFT) for one in given.on(tier)) == sorted(one[:2] for one in signs())
    harvest("import", own_file("mine.eaf", {"Gloss": ("", (2, 2.5, "ONE"))}, media=["late.mkv"]))
    assert [start for start, _, gloss, _ in signs() if gloss] == [pytest.approx(1, abs=0.07)]


def test_a_shift_of_everything_against_the_video_is_refused(harvest, song):
    file = Eaf.current()
    for number, (start, end, _) in reversed(list(enumerate(file.on()))):
        file.move(number, start + 0.5, end + 0.5)
    assert "have moved by 500 ms" in harvest("import", file.save())[2]


def test_renamed_and_copied_tiers_do_not_make_the_machines_words_a_persons(harvest, song):
    harvest("export", "eaf", "--descriptions")
    file = Eaf.current().type(0, "ONE")
    for start, end, text in file.on(f"{RIGHT} code"):
        file.add(start, end, text, "Gloss copy")
    file.rename_tier(RIGHT, "Mine").rename_tier(f"{RIGHT} code", "Gloss notes")
    assert harvest("import", file.save(), "--tier", "*")[0] == 0
    assert song.history("song").change.tolist() == ["gloss ONE"]


def test_descriptions_and_tiers_of_peoples_own_come_back(harvest, song):
    harvest("export", "eaf", "--descriptions")
    given = Eaf.current()
    ann = given.copy().type(0, "flat hand", f"{RIGHT} code").add(1, 2, "Good morning", "Translation")
    bo = given.copy().add_below(1, "mm", "Mouth").add(3, 4, "Good night", "Translation")
    harvest("import", ann.save("ann.eaf"), bo.save("bo.eaf"))
    harvest("export", "eaf", "--no-descriptions")
    now = Eaf.current()
    assert [value for *_, value in now.on(f"{RIGHT} code")] == ["flat hand"]
    assert now.on("Translation") == [(1, 2, "Good morning"), (3, 4, "Good night")]
    assert now.on("Mouth") == [(*now.on()[1][:2], "mm")]
    harvest("import", now.type(0, "Good day", "Translation").save())
    assert Eaf.current().on("Translation")[0] == (1, 2, "Good day")


def test_the_default_file_is_lean(song):
    kinds = {name.removeprefix("S1 ") for name in Eaf.current().tiers}
    assert (
        {"sign right", "sign left", "utterance"}
        <= kinds
        <= {"sign right", "sign left", "utterance", "phrase", "phrase cluster"}
    )


def test_a_sign_on_both_hands_tiers_is_one_until_their_glosses_differ(harvest, song):
    start, end, *_ = Eaf.current().on()[0]
    harvest("import", Eaf.current().type(0, "ONE").add(start + 0.04, end, "ONE", LEFT).save())
    assert [row["hand"] for row in rows("corpus/out/segments.csv", gloss="ONE")] == ["both"]
    assert (Eaf.current().on()[0], Eaf.current().on(LEFT)[0]) == (
        (start, end, "ONE"),
        (round(start + 0.04, 3), end, "ONE"),
    )
    assert harvest("import", Eaf.current().type(0, "BUOY", LEFT).save())[0] == 0
    found = {row["gloss"]: row["hand"] for row in rows("corpus/out/segments.csv", level="sign") if row["gloss"]}
    assert found == {"ONE": "right", "BUOY": "left"}


def test_a_suggestion_is_accepted_by_one_edit_and_never_by_silence(harvest, song, monkeypatch):
    def suggested(store, video):
        return {key.values: ("SUN", 0.9) for key, _ in segments.ids(store, video, "sign")}

    with monkeypatch.context() as patch:
        patch.setattr("harvest.corpus.guesses.suggestions", suggested)
        song.export("eaf")
    file = Eaf.current()
    assert file.on(f"{RIGHT} suggested")[0][2] == "SUN? (90%)"
    harvest("import", file.type(1, "=").save())
    assert [sign[2] for sign in signs()] == ["", "SUN", *[""] * (len(signs()) - 2)]


def test_undo_and_history(harvest, song):
    harvest("import", Eaf.current().type(0, "ONE").save(), "--reviewer", "Ann")
    harvest("import", second := Eaf.current().type(0, "UNO").save("bo.eaf"), "--reviewer", "Bo")
    found = json.loads(harvest("history", ids()[0], "--json")[1])
    assert [(row["author"], row["change"], row["counts"]) for row in found] == [
        ("Ann", "gloss ONE", "replaced"),
        ("Bo", "gloss ONE -> UNO", "yes"),
    ]
    assert harvest("history", "song", "--at", signs()[0][0] + 0.01)[1].count("gloss") == 2
    assert (harvest("undo")[0], glosses()) == (0, ["ONE"])
    assert (harvest("undo", song.history().number.iloc[-1])[0], glosses()) == (0, ["UNO"])
    harvest("undo")
    harvest("undo")
    assert (glosses(), harvest("undo")[0]) == ([], 1)
    harvest("import", second, "--reviewer", "Cy")
    assert glosses() == ["UNO"]
