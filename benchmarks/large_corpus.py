"""A made-up corpus of any size, with repeated phrases, a tenth of its signs glossed, and a dictionary.

Each of its words is a real sign, moved and turned in a way of its own. Words are used as often as Zipf's law says, and
each use is stretched and distorted a little. Each video repeats a phrase of its own, and shares one with three others.
"""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from harvest import Corpus
from harvest.corpus import segments, tracks, videos
from harvest.corpus.store import Store, now
from harvest.keypoints.pose_file import pose_bytes
from segment.track import FACE_POINTS, SHOULDERS, Span, Track

FPS, SIDE = 25, 600  # frames a second, and pixels
WORDS, ENTRIES, GLOSSED = 5000, 300, 0.1
PHRASE, UTTERANCE, BETWEEN = 12, 10, 4  # signs, signs, and frames from one sign to the next


@dataclass(frozen=True)
class Word:
    body: np.ndarray
    hands: np.ndarray
    world: np.ndarray


def real_signs(corpora):
    """The signs that were found in these corpora, each as if filmed by one camera."""
    for store in (Store(Path(folder), create=False) for folder in corpora):
        for video in videos.every(store):
            signers = tracks.load(store.track_file(video.id))
            for sign in segments.of_video(store, video.id, "sign"):
                own = signers[sign.key.signer - 1].during(sign.key.span)
                left, right = own.body[:, SHOULDERS].mean(axis=0) if len(own.times) > 4 else np.full((2, 3), np.nan)
                if np.isfinite(width := np.linalg.norm((left - right)[:2])):
                    at = np.arange(own.times[0], own.times[-1], 1 / FPS)
                    frames, middle = own.times.searchsorted(at - 1e-6), (left + right) / 2 * [1, 1, 0]
                    body, hands = (
                        (points[frames] - middle) * SIDE / 4 / width + [SIDE / 2, SIDE / 2, 0]
                        for points in (own.body, own.hands)
                    )
                    yield Word(body, hands, own.world[frames])


def distorted(word, random, amount):
    turn = np.eye(3) + random.normal(0, amount, (2, 3, 3))
    wrists, shift = word.hands[:, :, :1], random.normal(0, amount * SIDE / 6, (2, 1, 3)) * [1, 1, 0]
    frames = np.arange(0, len(word.body), np.exp(random.normal(0, 0.1))).astype(int)
    hands = wrists + (word.hands - wrists) @ turn + shift
    return Word(word.body[frames], hands[frames], (word.world @ turn)[frames])


class Language:
    def __init__(self, corpora):
        real, random = list(real_signs(corpora)), np.random.default_rng(0)
        self.words = [distorted(real[random.integers(len(real))], random, 0.3) for _ in range(WORDS)]
        self._shares = 1 / np.arange(10, WORDS + 10)

    def draw(self, random, count):
        return random.choice(WORDS, count, p=self._shares / self._shares.sum()).tolist()

    def text(self, number, minutes):
        """More than enough words for a video."""
        random, words = np.random.default_rng([1, number]), []
        own, shared = self.draw(random, PHRASE), self.draw(np.random.default_rng([2, number // 4]), PHRASE)
        for turn in range(minutes * 2):
            words += self.draw(random, 100) + {1: own, 2: shared, 3: own, 5: own}.get(turn, [])
        return words

    def sign(self, words, seed, seconds=np.inf):
        """A track, and each word with its span."""
        random, parts, times, labels, frame = np.random.default_rng([3, seed]), [], [], [], FPS // 2
        for count, word in enumerate(words, 1):
            parts.append(made := distorted(self.words[word], random, 0.08))
            times.append((frame + np.arange(len(made.body))) / FPS)
            labels.append((word, Span(frame / FPS, (frame + len(made.body)) / FPS)))
            frame += len(made.body) + (BETWEEN if count % UTTERANCE else FPS // 2)
            if frame > (seconds - 2) * FPS:
                break
        body, hands, world = (
            np.concatenate([getattr(p, name) for p in parts], dtype=np.float32) for name in vars(made)
        )
        seen = np.ones(body.shape[:2], np.float32)
        return Track(np.concatenate(times), body, seen, hands, world, **tracks.NO_FACE), labels

    def write_clip(self, path, words, seed):
        track, _ = self.sign(words, seed)
        path.write_bytes(pose_bytes([track], Span(0, track.times[-1] + 0.5), FPS, SIDE, SIDE))
        return path


def write_labels(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["video", "start", "end", "gloss"], *rows])
    return path


def gloss(word):
    return f"WORD{word}"


def make_dictionary(language, folder):
    (folder / "words").mkdir(parents=True)
    for word in range(0, 2 * ENTRIES, 2):
        language.write_clip(folder / "words" / f"{gloss(word)}.pose", [word], word)
    Corpus(folder).dictionary().add(folder / "words")


def with_face(track):
    """One that never moves, and takes as much room as the tracker's."""
    times, points = np.arange(0, track.times[-1], 0.13), np.random.default_rng(0).normal(SIDE / 3, 20, (FACE_POINTS, 3))
    return replace(track, face_times=times, face=np.tile(points.astype(np.float32), (len(times), 1, 1)))


def add_tracks(language, folder, hours, minutes=10, faces=False):
    """Returns a table of labels for the first tenth of each video, which is not yet imported."""
    store, rows = Store(folder, create=True), []
    for number in range(round(hours * 60 / minutes)):
        track, labels = language.sign(language.text(number, minutes), number, minutes * 60)
        name = f"video{number}"
        video = videos.VideoRecord(
            *(f"{number:08x}" * 2, name, name, now()),
            **{"kind": "pose", "tracker": "pose", "width": SIDE, "height": SIDE, "fps": FPS},
            **{"duration": 60 * minutes, "signers": 1, "signer_name": f"signer{number % 12}"},
        )
        tracks.save(store.track_file(video.id), [with_face(track) if faces else track], video.tracker)
        videos.save(store, video)
        rows += [(video.id, s.start, s.end, gloss(word)) for word, s in labels[: round(GLOSSED * len(labels))]]
    store.close()
    return write_labels(folder / "labels.csv", rows)
