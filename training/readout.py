"""The layers on top of the trained embedding network: a discriminant, and the phonological traits."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from common import arrays, optimise
from scipy.linalg import eigh
from torch import nn

from segment import embedding, traits

DISCRIMINANTS, SHRINKAGE = 96, 0.2

SIGN_TYPES = {"OneHanded": "one-handed", "SymmetricalOrAlternating": "symmetric"}
PLACES = {
    "neutral space": "Neutral",
    "head": "HeadAway HeadTop",
    "forehead": "Forehead",
    "eye": "Eye",
    "cheek": "CheekNose",
    "mouth": "Mouth UpperLip",
    "chin": "Chin UnderChin",
    "neck": "Neck",
    "shoulder": "Shoulder",
    "chest": "Clavicle TorsoTop BodyAway",
    "belly": "TorsoMid TorsoBottom Waist Hips",
    "weak hand": "HandAway Heel",
    "weak palm": "Palm FingerFront",
    "weak back": "PalmBack FingerBack",
    "weak fingers": "FingerTip FingerRadial FingerUlnar",
    "lower arm": "ArmAway ForearmUlnar ForearmBack ForearmFront WristBack WristFront",
    "upper arm": "UpperArm ElbowBack",
}
PLACE_OF = {theirs: ours for ours, names in PLACES.items() for theirs in names.split()}
PATHS = {"None": "none", "Straight": "straight", "BackAndForth": "straight", "Curved": "curved", "Circular": "circle"}


def asl_lex(data):
    """For each gloss, the categories that any of its ASL-LEX variants has, as a mask over all traits.

    The glosses of isolated/dictionary.csv are left out, since the estimates are scored on them.
    """
    with Path(data, "isolated", "dictionary.csv").open(encoding="utf-8") as file:
        scored = {row["gloss"] for row in csv.DictReader(file)}
    masks = defaultdict(lambda: np.zeros(traits.SIZE, dtype=bool))
    with Path(data, "phonology", "asl-lex-signdata.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            weak = row["NonDominantHandshape.2.0"]
            labels = {
                "handedness": SIGN_TYPES.get(row["SignType.2.0"], "asymmetric"),
                "major": row["MajorLocation.2.0"].lower(),
                "location": PLACE_OF.get(row["MinorLocation.2.0"]),
                "handshape": row["Handshape.2.0"],
                "weak_handshape": "open_b" if weak == "B" else weak.lower(),
                "path": PATHS.get(row["Movement.2.0"]),
                "repeated": "yes" if row["RepeatedMovement.2.0"] == "1" else "no",
            }
            for gloss in {row["LemmaID"].replace("_", " "), row["EntryID"].replace("_", " ")} - scored:
                for name, label in labels.items():
                    if label in traits.CATEGORIES[name]:
                        masks[gloss][traits.PLACES[name].start + traits.CATEGORIES[name].index(label)] = True
    return dict(masks)


def discriminant(statistics, glosses):
    """The directions in which signs differ most from each other, and least from themselves."""
    _, labels = np.unique(glosses, return_inverse=True)
    means = np.stack([statistics[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    within = np.cov((statistics - means[labels]).T)
    within += SHRINKAGE * np.eye(len(within)) * np.trace(within) / len(within)
    axes = eigh(np.cov(means.T), within)[1][:, -DISCRIMINANTS:].T
    return {"discriminant.weight": axes, "discriminant.bias": -axes @ statistics.mean(axis=0)}


def trait_layer(inputs, masks):
    """A softmax for each trait. A clip may show any of its gloss's variants."""
    torch.manual_seed(0)
    centre = inputs.mean(axis=0)
    inputs, masks = torch.from_numpy(inputs - centre), torch.from_numpy(masks)
    inner, outer = nn.Linear(inputs.shape[1], 160), nn.Linear(160, traits.SIZE)
    layer = nn.Sequential(nn.Dropout(0.2), inner, nn.ReLU(), nn.Dropout(0.3), outer)

    def loss(_):
        batch = torch.randint(len(inputs), (512,))
        logits, total = layer(inputs[batch]), 0
        for place in traits.PLACES.values():
            allowed = masks[batch, place]
            likelihood = logits[:, place].log_softmax(1).masked_fill(~allowed, -1e4).logsumexp(1)
            total -= likelihood[allowed.any(1)].mean()
        return total

    optimise(layer.parameters(), 1200, loss, rate=5e-3, decay=1.5)
    inner.bias.data -= inner.weight.data @ torch.from_numpy(centre)
    return arrays(inner, "traits.inner.") | arrays(outer, "traits.outer.")


def fit(weights, batches, data):
    """`batches` yields samples, and the gloss of each."""
    weights = {name: value.astype(np.float32) for name, value in weights.items()}
    pooled, glosses = [], []
    for samples, named in batches:
        pooled.append(embedding.pool(samples, weights))
        glosses += named
    statistics, inputs = (
        np.concatenate([getattr(part, name) for part in pooled]) for name in ("statistics", "for_traits")
    )
    known = asl_lex(data)
    words = [gloss.split("/")[0] for gloss in glosses]
    labelled = np.array([word in known for word in words])
    masks = np.stack([known[word] for word in words if word in known])
    weights |= discriminant(statistics, glosses) | trait_layer(inputs[labelled], masks)
    return {name: value.astype(np.float16) for name, value in weights.items()}
