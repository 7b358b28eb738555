"""How soon the corpus browser's pages answer, and their clips play, on a made-up corpus of 20 hours.

python benchmarks/browser.py DATA FOLDER

The corpus is that of queries.py, built in FOLDER unless it is there. It gets people's edits, songs and phrases, and
each video gets six minutes of real signing at 720p, with their track. All clips are deleted before a page is opened.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import av
import httpx
import numpy as np
import psutil
import queries
from common import HARVEST, looped
from playwright.sync_api import sync_playwright

from annotate.edits.merge import Change
from annotate.edits.model import GLOSS, Edit
from annotate.segments import Segment, SegmentKey
from cluster.phrases import LONGEST
from harvest import Corpus
from harvest.corpus import batches, decisions, segments, settings, statuses, tracks, videos, windows
from harvest.corpus.figures import FIGURES
from harvest.corpus.store import Store, now
from harvest.exports.pages.player import track_script
from harvest.query.criteria import Criteria
from harvest.query.questions import Questions
from segment import motion
from segment.normalise import normalise
from segment.track import Track
from segment.windows import windows as windows_of

PIECE, PIECES = 20, 18  # seconds, and how many make a video
PHRASES = 10  # in each video
COMPARED = {0: "Song 0", 4: "Song 0", 1: "No lyrics", 2: "No lyrics"}  # the videos whose pages are opened
DISPUTED = 2000  # one in this many glosses
# For each clip, the milliseconds from the start of navigation until it played.
WATCH = """
window.started = new Map();
addEventListener("playing", (event) => started.has(event.target) || started.set(event.target, performance.now()), true);
"""
PLAYED = """() => {
  const inView = [...document.querySelectorAll("video")].filter((one) => one.getBoundingClientRect().top < innerHeight);
  return started.size >= inView.length && [...started.values()];
}"""


def repeated_film(piece, target):
    with av.open(str(target), "w", options={"movflags": "+faststart"}) as output:
        for number in range(PIECES):
            with av.open(str(piece)) as source:
                stream = source.streams.video[0]
                copy = output.streams[0] if number else output.add_stream_from_template(stream)
                for packet in (packet for packet in source.demux(stream) if packet.size):
                    shift = round(number * PIECE / packet.time_base)
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                    output.mux(packet)


def repeated_track(track):
    return Track(
        **{
            name: np.concatenate([part + n * PIECE if name.endswith("times") else part for n in range(PIECES)])
            for name, part in vars(track).items()
        }
    )


def add_films(store, folder, small):
    """Each under a name of its own, so that nothing that is kept of one file serves another."""
    [real] = videos.every(small)
    repeated_film(folder / "piece.mp4", folder / "film.mp4")
    track = repeated_track(tracks.load(small.track_file(real.id))[0])
    tracks.save(folder / "track.npz", [track], real.tracker)
    store.tracks.mkdir(exist_ok=True)
    held, signing = videos.every(store), normalise(track)
    own = windows.TrackWindows(windows_of(signing), [], motion.centroids(signing))
    shutil.copy(store.videos / held[0].lyrics, store.videos / held[4].lyrics)
    for number, video in enumerate(held):
        os.link(folder / "film.mp4", film := store.videos / f"{video.id}.mp4")
        os.link(folder / "track.npz", store.track_file(video.id))
        song = COMPARED.get(number, f"Song {number // 8}" * bool(video.lyrics))
        saved = replace(video, width=real.width, height=real.height, fps=real.fps, song=song)
        saved = videos.save(store, videos.linked(store, saved, film))
        if number in COMPARED:
            windows.replace_video(store, video.id, {1: own})
            track_script(store, saved)  # as a run does


def add_phrases(store):
    """Each is in two videos. The first is in the two of "Song 0", and is as long as a phrase can be."""
    phrases = [
        Segment(
            SegmentKey(video.id, 1, "phrase", "both", 30.0 * at, 30.0 * at + (10 if at else LONGEST)), cluster=n, rank=n
        )
        for number, video in enumerate(videos.every(store))
        for at in range(PHRASES)
        if (n := (number // 8 * 4 + number % 4) * PHRASES + at + 1)
    ]
    segments.replace_phrases(store, phrases)


def add_edits(store):
    """For each gloss that the index has from people, the edit that made it."""
    hits = Questions(store).search(Criteria(status="confirmed"), limit=None, context=0).items
    said = [(hit.sign, "ann", hit.sign.gloss) for hit in hits] + [
        (hit.sign, "bob", "OTHER") for hit in hits[::DISPUTED]
    ]
    edits = (
        Edit(str(at), sign.id, sign.key, "", GLOSS, gloss, "", (), who, now(), "elan", who, who, predicted=True)
        for at, (sign, who, gloss) in enumerate(said)
    )
    decisions.append(store, batches.begin(store, "import", "ann"), map(Change, edits), "ann")
    statuses.of_all(store).keep()


def build(data, folder):
    folder.mkdir(parents=True, exist_ok=True)
    Corpus(folder / "piece").run(looped([data / "speed/asl-stem-wiki_example.mp4"], folder / "piece.mp4", PIECE))
    small, store = Store(folder / "piece", create=False), queries.build(folder / "corpus")
    with store.transaction():
        add_films(store, folder, small)
        add_phrases(store)
        add_edits(store)
        settings.COUNTS.set(store, segments.tally(store))  # these three as clustering leaves them
        settings.CLUSTERED.set(store, settings.CLUSTERED.get(small))
        FIGURES.set(store, FIGURES.get(small) | {"clusterings": settings.CLUSTERINGS.get(store)})
    (folder / "signs.csv").write_text(f"file,gloss\n{min(data.glob('isolated/dictionary/*'))},SIGN0\n")
    Corpus(folder / "corpus").dictionary().add(folder / "signs.csv", workers=0)


def addresses(server, client, data):
    video = f"/videos/{0:016x}"
    client.get("/lookup")
    until_idle(server)  # as while someone records
    answer = client.post("/lookup", content=min(data.glob("isolated/queries/*")).read_bytes()).json()["address"]
    return {
        "overview": "/",
        "search, one word": "/search?q=chin",
        "search, a form that most signs have": "/search?q=two-handed",
        "search, gloss and form": "/search?gloss=SIGN1*&form=two-handed",
        "glosses": "/glosses",
        "glosses, page 100": "/glosses?page=100",
        "clusters": "/clusters",
        "dictionary": "/dictionary",
        "the commonest gloss": "/gloss?name=SIGN0",
        "the same, page 400": "/gloss?name=SIGN0&page=400",
        "the largest cluster": "/clusters/1",
        "a sign, and those like it": re.search(r'/sign\?id=[^"]*', client.get("/gloss?name=SIGN30").text)[0],
        "videos": "/videos",
        "a video": f"{video}?t=100",
        "its timeline": f"{video}/timeline.js",
        "songs and phrases": "/songs",
        "a song": "/song?title=Song+0",
        "a song without lyrics": "/song?title=No+lyrics",
        "the longest phrase": "/phrases/1",
        "progress": "/progress",
        "figures": "/figures",
        "look-up's results": answer,
        "the same, in the corpus": f"{answer}?in=corpus",
    }


def answered(client, address):
    began = time.perf_counter()
    response = client.get(address).raise_for_status()
    return time.perf_counter() - began, response.text


def until_idle(server):
    while server.cpu_percent(0.2) > 5:
        pass


def played(page, url):
    """Seconds until two clips play, or the only one; and until all in the window do."""
    page.goto(url, wait_until="domcontentloaded")
    if page.locator("#player").count():
        page.wait_for_function("() => player.data && (player.toggle(), true)")
    times = page.wait_for_function(PLAYED, polling=100, timeout=120_000).json_value()
    page.goto("about:blank")
    return [f"{milliseconds / 1000:.2f}" for milliseconds in (times[:2][-1], times[-1])] if times else ["", ""]


def measure(server, page, data, corpus):
    url = re.search(r"(http://\S+)/", server.stderr.readline())[1]
    print(f"The server was ready after {time.time() - server.create_time():.1f} s.\n")
    client = httpx.Client(base_url=url, trust_env=False, timeout=300)
    pages = addresses(server, client, data)
    until_idle(server)
    timed = {name: [answered(client, address) for _ in range(4)] for name, address in pages.items()}
    print("| page | first answer | later | two clips play | all in the window play |\n|---|---|---|---|---|")
    for name, ((first, text), *later) in timed.items():
        until_idle(server)
        shutil.rmtree(corpus / "clips", ignore_errors=True)
        two, every = played(page, url + pages[name]) if "<video" in text else ("", "")
        print(f"| {name} | {first:.2f} | {median(s for s, _ in later):.2f} | {two} | {every} |", flush=True)
    until_idle(server)
    (corpus / "corpus.db").touch()
    changed = {name: answered(client, address)[0] for name, address in pages.items()}
    slow = ", ".join(f"{name} {seconds:.2f} s" for name, seconds in changed.items() if seconds > 0.3)
    print(f"\nOver 0.3 s, once, straight after the corpus has changed: {slow or 'no page'}.")


def main(data, folder):
    data, folder = Path(data).resolve(), Path(folder).resolve()
    if not (folder / "corpus").exists():
        build(data, folder)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.add_init_script(WATCH)
        command = [*HARVEST, "serve", "--corpus", folder / "corpus", "--port", "0"]
        with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                measure(server, page, data, folder / "corpus")
            finally:
                server.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
