"""A real Label Studio, driven in Chromium."""

import httpx
import psutil
import pytest
from support import Site, pose_file

from harvest import Corpus

ALL_PLAY = """() => {
    const clips = [...document.querySelectorAll('.sm video')];
    return clips.length > 1 && clips.every(clip => clip.videoWidth > 0 && clip.currentTime > 0 && !clip.paused);
}"""


@pytest.fixture(scope="module")
def corpus(chromium_path, tmp_path_factory, film):
    folder = tmp_path_factory.mktemp("review")
    pose_file(folder / '<b>&"$x.pose', "SUN RISE SING WIDE SUN RISE SING WIDE", 1)
    corpus = Corpus(folder / "corpus")
    with Site() as site:
        corpus.run([site.add("/film.mp4", film), folder])
    yield corpus
    corpus.stop_review()


def log_in(page, url, login):
    page.goto(url)
    page.fill("[name=email]", login.email)
    page.fill("[name=password]", login.password)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda address: "login" not in address)
    page.goto(url)
    return page


def test_pushed_clips_play_and_nothing_is_pushed_twice(corpus, browser):
    assert (corpus.push(count=3).added, corpus.push(count=3).added) == (3, 0)
    everything = corpus.push(count=500)
    assert (corpus.push(count=500).added, everything.waiting) == (0, everything.added + 3)
    page = log_in(browser(), *corpus.start_review())
    page.wait_for_function(ALL_PLAY)
    assert '<b>&"$x' in page.inner_text(".sm")


def test_the_server_is_private(corpus):
    _, login = corpus.start_review()
    server = psutil.Process(login.pid)
    assert {c.laddr.ip for c in server.net_connections() if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert server.environ()["https_proxy"].startswith("http://127.0.0.1:")
    assert (corpus.folder / "labelstudio").stat().st_mode & 0o077 == 0
    with httpx.Client(base_url=login.url, trust_env=False) as stranger:
        stranger.get("/user/login/")
        form = {
            "email": "a@b.invalid",
            "password": "long enough 1",
            "csrfmiddlewaretoken": stranger.cookies["csrftoken"],
        }
        assert stranger.post("/user/signup/", data=form).status_code == 403
        assert stranger.get("/api/projects/").status_code == 401


def test_clips_still_play_after_the_corpus_is_moved(corpus, browser):
    corpus.push(count=1)
    assert corpus.stop_review()
    moved = Corpus(corpus.folder.rename(corpus.folder.with_name("moved")))
    try:
        assert log_in(browser(), *moved.start_review()).wait_for_function(ALL_PLAY).json_value()
    finally:
        moved.stop_review()
        moved.folder.rename(corpus.folder)
