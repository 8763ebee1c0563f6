"""Reads what reviewers answered on a card."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import unquote

from rulemill.core.errors import InputError
from rulemill.core.rulings import Ruling, RulingKind, check_label_name, clean_terms
from rulemill.studio.annotations import Json, by_people, chosen, results_of
from rulemill.studio.cards import Face


def read_ruling(face: Face, annotations: Sequence[Json]) -> Ruling | None:
    """One ruling from everybody's latest answer: it takes a majority to accept, and half of it to keep a word."""
    latest = {each["completed_by"]: each for each in by_people(annotations) if "verdict" in chosen(each)}
    answers = sorted((_one_answer(face, each) for each in latest.values()), key=lambda each: each.at, reverse=True)
    if not answers:
        return None
    accepted = [answer for answer in answers if answer.label is not None and not answer.error]
    disputed = len({answer.label for answer in answers}) > 1
    if 2 * len(accepted) <= len(answers):
        return next(answer for answer in answers if answer not in accepted).model_copy(update={"disputed": disputed})
    [(winner, _)] = Counter((answer.kind, answer.label) for answer in accepted).most_common(1)
    agreeing = [answer for answer in accepted if (answer.kind, answer.label) == winner]
    votes = Counter(term for answer in agreeing for term in answer.kept)
    if winner[0] == "keywords":
        kept = tuple(term for term, count in votes.items() if 2 * count >= len(agreeing)) or agreeing[0].kept
    else:
        kept = (votes.most_common(1)[0][0],)
    return agreeing[0].model_copy(update={"kept": kept, "disputed": disputed})


def _one_answer(face: Face, annotation: Json) -> Ruling:
    ticked = {control: tuple(map(unquote, values)) for control, values in chosen(annotation).items()}
    typed = _typed(annotation)
    kind: RulingKind = face.kind if face.kind != "own" else "pattern" if typed.get("edit") else "keywords"
    rejection = Ruling(
        question=face.question,
        kind=kind,
        asked=() if face.kind == "own" else face.terms,
        seen=face.seen,
        author=str(annotation.get("created_username", "")).rpartition(",")[0].strip(),
        at=annotation["updated_at"],
        card=face.uid,
    )
    if ticked["verdict"] != ("accept",):
        return rejection
    terms = {
        "pattern": (typed["edit"],) if typed.get("edit") else face.terms,
        "keywords": (*ticked.get("words", ()), *re.split(r"[,;\n，、]", typed.get("added", ""))),
        "label": face.terms,
    }[kind]
    try:
        label, is_new = _label(face, ticked.get("label", ()), typed.get("name", ""))
        kept = terms if kind == "label" else clean_terms(kind, terms)
    except InputError as error:
        return rejection.model_copy(update={"error": str(error), "kept": tuple(filter(None, terms))})
    return rejection.model_copy(update={"label": label, "is_new_label": is_new, "kept": kept})


def _label(face: Face, ticked: tuple[str, ...], name: str) -> tuple[str, bool]:
    """A typed name beats a ticked label, which beats the suggested name."""
    name = " ".join(name.split())
    if ticked and name in ("", face.name):
        return ticked[0], False
    if not (name := name or face.name):
        raise InputError("Choose a label for the rule, or name a new one.")
    check_label_name(name)
    return name, True


def _typed(annotation: Json) -> dict[str, str]:
    areas = [result for result in results_of(annotation) if result.get("type") == "textarea"]
    entries = {str(area.get("from_name")): area["value"].get("text") for area in areas}
    return {
        control: str(text[-1] if isinstance(text, list) else text).replace("\0", "").strip()
        for control, text in entries.items()
        if text
    }
