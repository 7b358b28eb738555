"""Which tiers our segments go on."""

from collections.abc import Iterable

from annotate.elan.write import Annotation, Tier
from annotate.segments import Segment


def segment_tiers(segments: Iterable[Segment]) -> list[Tier]:
    """A tier for each signer, level and hand."""
    groups: dict[tuple[int, str, str], list[Annotation]] = {}
    for segment in segments:
        place = segment.place
        notes = (("HamNoSys", segment.hamnosys), ("cluster", str(segment.cluster or "")))
        groups.setdefault((place.signer, place.level, place.hand), []).append(
            Annotation(place.span, segment.code, notes)
        )
    return [
        Tier(f"S{signer} {level} {hand}", f"signer {signer}", annotations)
        for (signer, level, hand), annotations in sorted(groups.items())
    ]
