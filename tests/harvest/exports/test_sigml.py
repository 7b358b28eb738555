from dataclasses import replace

from lxml import etree
from support import SONG, pose_file, rows

from harvest.query.view import View


def test_sigml_spells_each_sign(harvest, tmp_path):
    pose_file(tmp_path / "song.pose", SONG)
    harvest("run", "song.pose")
    _, path, said = harvest("export", "sigml")
    signs = etree.parse(path.strip()).findall("hns_sign")
    assert len(signs) == len(rows("corpus/out/segments.csv", level="sign"))
    assert all(sign.xpath("hamnosys_manual/*[starts-with(name(), 'hamextfinger')]") for sign in signs)
    assert "Left out" not in said


def test_signs_that_cannot_be_written_are_counted(harvest, tmp_path, monkeypatch):
    pose_file(tmp_path / "song.pose", "RAIN WIDE STAR RISE SING")
    harvest("run", "song.pose")
    count, stored = len(rows("corpus/out/segments.csv", level="sign")), View.segments

    def with_three_unwritten(*given, **options):
        signs = stored(*given, **options)
        changes = [{"kind": "fingerspelling", "hamnosys": ""}, {"hamnosys": ""}, {"hamnosys": "a fist"}]
        return [replace(sign, **change) for sign, change in zip(signs, changes, strict=False)] + signs[3:]

    monkeypatch.setattr(View, "segments", with_three_unwritten)
    _, path, said = harvest("export", "sigml")
    assert len(etree.parse(path.strip()).findall("hns_sign")) == count - 3
    reasons = "1 fingerspelled, 1 with no readable handshape, 1 whose HamNoSys an avatar cannot read"
    assert f"3 of {count} signs ({reasons})" in " ".join(said.split())
