"""Turns families of statements into labelled pairs of texts."""

import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

Family = dict[str, Any]
# For a text and the index of its family, the nearest statements of other families.
Nearest = Callable[[str, int], list[str]]
OUTPUTS = ("answers", "same_slot", "same_value")


class Pair(NamedTuple):
    first: str
    second: str
    # One for each output. None leaves that output out of the loss.
    labels: tuple[int | None, ...]


def read_families(count: int | None = None, folder: str = "families") -> list[Family]:
    """The families in one shuffled order, so that a smaller count is part of every larger one."""
    files = sorted(Path(__file__).with_name(folder).glob("*.jsonl"))
    families = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    random.Random(0).shuffle(families)
    return families[:count]


def statements(family: Family) -> list[str]:
    """The wordings that fill the family's slot."""
    return [family["statement"], *family["replacements"], family["restatement"]]


def prompts(family: Family) -> list[str]:
    """All that the family's statements answer or bear on."""
    return [*family["questions"], *family["open_questions"], family["request"]]


def question_pairs(family: Family, index: int, nearest: Nearest, rng: random.Random) -> Iterator[Pair]:
    def pair(question: str, statement: str, answers: int) -> Pair:
        return Pair(question, statement, (answers, None, None))

    own, questions, foreign = statements(family), family["questions"], family["foreign"]
    for question, statement in zip([*questions, rng.choice(questions)], rng.sample(own, 4), strict=False):
        yield pair(question, statement, 1)
    yield pair(rng.choice(questions), family["statement"], 1)
    if rng.random() < 0.5:
        yield pair(foreign["question"], rng.choice(own), 1)
    else:
        yield pair(rng.choice(questions), foreign["replacement"], 1)
    others = [family["other_subject"], family["other_attribute"]]
    for other in others:
        yield pair(other["question"], other["statement"], 1)
        yield pair(other["question"], family["statement"], 0)
        yield pair(other["question"], rng.choice([*own[1:], foreign["replacement"]]), 0)
        yield pair(rng.choice([*questions, foreign["question"]]), other["statement"], 0)
    yield pair(rng.choice(questions), family["neighbour"], 0)
    for question in rng.sample(questions, 2):
        yield pair(question, rng.choice(nearest(question, index)), 0)
    # These name only the subject, so another of its attributes is no wrong answer.
    for prompt in (rng.choice(family["open_questions"]), rng.choice([*family["open_questions"], family["request"]])):
        yield pair(prompt, rng.choice([family["statement"], *own]), 1)
        unrelated = family["other_subject"]["statement"] if rng.random() < 0.6 else rng.choice(nearest(prompt, index))
        yield pair(prompt, unrelated, 0)


def statement_pairs(family: Family, index: int, nearest: Nearest, rng: random.Random) -> Iterator[Pair]:
    def pair(older: str, newer: str, same_slot: int, same_value: int | None = None) -> Pair:
        first, second = (newer, older) if rng.random() < 0.3 else (older, newer)
        return Pair(first, second, (None, same_slot, same_value))

    statement, restatement, own = family["statement"], family["restatement"], statements(family)
    for replacement in family["replacements"]:
        yield pair(statement, replacement, 1, 0)
    yield pair(restatement, rng.choice(family["replacements"]), 1, 0)
    yield pair(rng.choice([statement, restatement]), family["foreign"]["replacement"], 1, 0)
    yield pair(statement, restatement, 1, 1)
    yield pair(rng.choice([statement, statement, restatement]), family["foreign"]["translation"], 1, 1)
    others = [family["other_subject"]["statement"], family["other_attribute"]["statement"], family["neighbour"]]
    for other in others:
        yield pair(statement, other, 0)
    for other in rng.sample(others, 2):
        yield pair(other, rng.choice([*own[1:], family["foreign"]["replacement"]]), 0)
    for text in rng.sample(own, 2):
        yield pair(rng.choice(nearest(text, index)), text, 0)


def draw_pairs(families: list[Family], nearest: Nearest, rng: random.Random) -> list[Pair]:
    """One epoch's pairs. Each epoch draws other combinations of the same sentences."""
    makers = (question_pairs, statement_pairs)
    return [pair for at, family in enumerate(families) for make in makers for pair in make(family, at, nearest, rng)]
