"""What an ELAN file shows of one video: its segments and other annotations, as people have left them."""

from collections.abc import Iterator
from dataclasses import replace

from annotate.edits.model import DISPUTE_NOTE, EXISTS, GLOSS, NO, NOTE, Version
from annotate.edits.state import SignState, sign_states
from annotate.edits.wording import by_author
from annotate.elan.lanes import LYRICS, UTTERANCES, Lane
from annotate.elan.returned import SUGGESTED, suggestion_text
from harvest.corpus import decisions, guesses, segments, settings, statuses, tiers, utterances
from harvest.query.view import View
from segment.track import Level


def shown_versions(view: View, video: str) -> list[Version]:
    """A segment's own value is only ever a person's gloss. The machine's words are in its notes."""
    consensus, notes, shown = statuses.consensus(view.store, video), _notes(view, video), []
    suggested = guesses.suggestions(view.store, video)
    levels = list[Level](["sign", "phrase", "phoneme"])[: 2 + _is_described(view)]
    for key, identity in (one for level in levels for one in segments.ids(view.store, video, level)):
        state, guess = consensus.signs.get(key), suggested.get(key.values)
        # A decision may be newer than the guess.
        text = suggestion_text(*guess) if guess and not (state and consensus.status[key].gloss) else ""
        shown.append(_with_edits(Version(key, {SUGGESTED: text, **notes.get(identity, {})}, identity), state))
    states = sign_states(decisions.on_other_tiers(view.store, video))
    replaced = {(state.tier, key): state for state in states for key in state.predictions}
    machine = {(one.tier, one.key): one for one in _machines_other_tiers(view, video)}
    texts = {state.id: machine[place].values for place, state in replaced.items() if place in machine}
    edited = [_with_edits(Version(state.key, texts.get(state.id, {}), tier=state.tier), state) for state in states]
    return [*shown, *(one for place, one in machine.items() if place not in replaced), *edited]


def _is_described(view: View) -> bool:
    return settings.DESCRIPTIONS.get(view.store)


def _notes(view: View, video: str) -> dict[str, dict[str, str]]:
    """By the segments' ids. Phrases always have their cluster, or nothing would say which repeat each other."""
    described, found = _is_described(view), {}
    for one in view.segments(video, None if described else "phrase", hints=described):
        notes = {"cluster": str(one.cluster or "")}
        if described:
            notes |= {"alternatives": " | ".join(one.suggestions), "verdict": one.verdict, "code": one.code}
            notes |= {"HamNoSys": one.hamnosys, "sung": one.lyrics}
        found[one.id or one.key.id] = {f"{NOTE}{kind}": text for kind, text in notes.items()}
    return found


def _with_edits(version: Version, state: SignState | None) -> Version:
    if not state:
        return version
    values = {name: text for name, text in state.values.items() if text and name != EXISTS}
    if state.disputed:
        values[DISPUTE_NOTE] = by_author(state.disputed)
    values = {EXISTS: NO} if state.deleted else {**version.values, **values}
    return replace(version, values=values, sign=state.id, saw=state.saw)


def _machines_other_tiers(view: View, video: str) -> Iterator[Version]:
    lines = [(Lane(video, 0, tier=LYRICS), line.span, line.text) for line in view.sung(video)[0]]
    own = {lane.signer for lane in tiers.form_of(view.store, video).lanes.values() if lane.utterances}
    for signer, spans in utterances.of_video(view.store, video).items():
        lines += [(Lane(video, signer, tier=UTTERANCES), span, "") for span in spans if signer not in own]
    for lane, span, text in lines:
        key = lane.key(span)
        yield Version(key, {GLOSS: text}, f"{key.id} {lane.tier}", tier=lane.tier)
