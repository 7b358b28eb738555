"""Training on a dictionary's own clips, one example of each sign, and ranking with the result."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit, softmax

from annotate.dictionary.ranker import Ranking
from harvest import sources
from harvest.corpus import tracks
from harvest.dictionary.lexicon import Lexicon
from harvest.dictionary.store import Clip, DictionaryStore
from harvest.errors import HarvestError, cause
from harvest.files import replacing
from harvest.forms import form_in, open_clip, read_forms
from harvest.mff import network
from harvest.mff.frames import VARIANTS, fused, read_clip
from harvest.progress import Reporter
from harvest.workers import Workers
from segment.track import Array

VIEWS, EPOCHS, BATCH = 6, 60, 64  # views are augmented copies of each clip


def train(store: DictionaryStore, name: str, epochs: int | None, reporter: Reporter) -> None:
    """Each clip's features, and the head after every few epochs, are kept, so that a stopped training resumes."""
    lexicon, variant = Lexicon(store), VARIANTS[name]
    clips = [
        (clip, int(owner)) for clip, owner in zip(lexicon.clips, lexicon.owners, strict=True) if isinstance(clip, Clip)
    ]
    clips = [(clip, owner) for clip, owner in clips if sources.kind_of(Path(clip.path)) == "video"]
    entries = sorted({owner for _, owner in clips})
    if len(entries) < 2:
        raise HarvestError("this ranker needs videos of at least two entries; keypoints alone will not do")
    features = torch.from_numpy(np.concatenate(list(_features(store, name, [clip for clip, _ in clips], reporter))))
    labels = torch.tensor([entries.index(owner) for _, owner in clips]).repeat_interleave(VIEWS)
    relevance = np.stack([lexicon.similarities.to_sign(entry).mean(axis=0)[entries] for entry in entries])
    np.fill_diagonal(relevance, 1)  # also where a part of it is unknown
    features, labels, targets = (
        x.to(network.device()) for x in (features.float(), labels, torch.from_numpy(relevance))
    )

    torch.manual_seed(0)
    head, epochs = network.make_head(features.shape[1], len(entries)), epochs or EPOCHS
    optimiser = torch.optim.AdamW(head.parameters(), 1e-3, weight_decay=0.05)
    path, done = _head_file(store, name), 0
    made_of = hashlib.sha256(
        repr([(clip.id, clip.entry) for clip, _ in clips]).encode() + relevance.tobytes()
    ).hexdigest()
    if path.exists() and (saved := torch.load(path, network.device(), weights_only=True))["made of"] == made_of:
        head.load_state_dict(saved["head"])
        optimiser.load_state_dict(saved["optimiser"])
        reporter.say(f"{name}: {(done := saved['epochs'])} of {epochs} epochs were done already")
    for epoch in range(done + 1, epochs + 1):
        torch.manual_seed(epoch)
        for batch in torch.randperm(len(labels)).tensor_split(-(-len(labels) // BATCH)):
            logits = head(features[batch])
            if variant.pointwise:
                loss = network.pointwise_loss(logits, targets[labels[batch]])
            else:
                loss = torch.nn.functional.cross_entropy(logits, labels[batch], label_smoothing=0.1)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        if epoch % 10 == 0 or epoch == epochs:
            state = {
                "head": head.state_dict(),
                "optimiser": optimiser.state_dict(),
                "epochs": epoch,
                "made of": made_of,
            }
            with replacing(path) as draft:
                torch.save(
                    state | {"entries": [lexicon.entries[at].key for at in entries], "size": features.shape[1]}, draft
                )
        reporter.progress(f"Training {name}", epoch, epochs)
    reporter.say(f"{name} is trained on {len(clips)} clips of {len(entries)} entries; use it with --ranker {name}")


def _head_file(store: DictionaryStore, name: str) -> Path:
    return store.folder / "mff" / f"{name}.pt"


def _features(store: DictionaryStore, name: str, clips: list[Clip], reporter: Reporter) -> Iterator[Array]:
    variant, backbone = VARIANTS[name], None
    for done, clip in enumerate(clips, 1):
        path = store.folder / "mff" / name / f"{clip.id}.npy"
        if not path.exists():
            if not Path(clip.path).exists():
                raise HarvestError(
                    f"{clip.path} is gone, and this ranker needs the pixels; add it again from where it is"
                )
            backbone = backbone or network.Backbone(variant.flows)
            pictures, random = read_clip(Path(clip.path)), np.random.default_rng(int(clip.id, 16))
            keyframes = form_in(tracks.load(store.track_file(clip.id))).sign.span if variant.pointwise else None
            views = [fused(pictures, variant.flows, keyframes, random if view else None) for view in range(VIEWS)]
            with replacing(path) as draft:
                np.save(draft, backbone(np.stack(views)).astype(np.float16))
        reporter.progress(f"Reading clips for {name}", done, len(clips))
        yield np.load(path)


def rank(
    lexicon: Lexicon, paths: list[Path], name: str, reporter: Reporter
) -> Iterator[tuple[Path, tuple[None, Ranking] | HarvestError]]:
    if not (lexicon.store and _head_file(lexicon.store, name).exists()):
        raise HarvestError(f"{name} has not been trained; run `harvest dictionary train --ranker {name}`")
    saved, variant = torch.load(_head_file(lexicon.store, name), network.device(), weights_only=True), VARIANTS[name]
    head, backbone = network.make_head(saved["size"], len(saved["entries"])).eval(), network.Backbone(variant.flows)
    head.load_state_dict(saved["head"])
    numbers = {lexicon.entries[at].key: at for at in lexicon.owners.tolist()}
    known = [place for place, key in enumerate(saved["entries"]) if key in numbers]
    entries = np.array([numbers[saved["entries"][place]] for place in known])
    if len(entries) < len(numbers):
        reporter.say(f"{len(numbers) - len(entries)} entries are left out, since {name} was not trained on them")
    with Workers() as workers:
        forms = dict(read_forms(paths, workers, Reporter())) if variant.pointwise else {}
    for done, path in enumerate(dict.fromkeys(paths), 1):
        try:
            if isinstance(form := forms.get(path), HarvestError):
                raise form
            open_clip(path)
            features = backbone(fused(read_clip(path), variant.flows, form.sign.span if form else None)[None])
        except (HarvestError, OSError) as error:
            yield path, HarvestError(cause(error))
            continue
        with torch.inference_mode():
            logits = head(torch.from_numpy(features).to(network.device()))[0].cpu().numpy()[known]
        scores, chances = np.full(len(lexicon.entries), -np.inf), np.zeros(len(lexicon.entries))
        chances[entries] = softmax(logits)
        scores[entries] = expit(logits) if variant.pointwise else chances[entries]
        reporter.progress("Looking up", done, len(set(paths)))
        yield path, (None, Ranking(entries[np.argsort(-logits, kind="stable")], scores, chances, absent=0.0))
