"""The order in which a person sees an item's choices."""

import random
import re

from seedui.items import Item

# "Both A and B" names other choices by their place, so none of the item's choices may move.
_NAMES_OTHERS = re.compile(
    r"(?<![\w.'’])[A-Z]\)?\s*(?:,|&|/|\+|、|和|或|(?i:\b(?:and|or|nor)\b))\s*\(?[A-Z](?![A-Za-z0-9])"
    r"|(?i:\([a-z]\)\s*(?:,|&|and|or|nor)\s*\([a-z]\))"
    r"|(?i:\b(?:both|either|neither)\s+[a-z]\s+(?:and|or|nor)\s+[a-z]\b|^\W*[a-z] (?:and|or|&) [a-z]\W*$)"
    r"|(?i:\b(?:options?|choices?|answers?)\s+\(?[a-z1-9]\b|^\W*(?:only [a-z]|[a-z] only)\W*$)"
    r"|(?i:\b(?:first|second|third|last)(?: two| three)? (?:options?|choices?|answers?)\b)"
)
# These stay where they are, and no other choice crosses them.
_STAYS = re.compile(
    r"^\W*[a-z]\W*$|^\W*(?:both|neither|all|none)(?: are (?:correct|true))?\W*$|以上|上述"
    r"|\b(?:all|none|both|neither|any|either)\b.{0,20}"
    r"\b(?:above|below|these|them|options|choices|answers|listed|mentioned|others?)\b",
    re.IGNORECASE,
)


def shuffled_order(item: Item, seed: str) -> str:
    """The dataset's letters in the order to show."""
    if any(_NAMES_OTHERS.search(choice) for choice in item.choices):
        return item.letters
    rng = random.Random(seed)
    order: list[str] = []
    run: list[str] = []
    for letter, choice in zip(item.letters, item.choices, strict=True):
        if _STAYS.search(choice):
            order += [*rng.sample(run, len(run)), letter]
            run = []
        else:
            run.append(letter)
    return "".join(order + rng.sample(run, len(run)))
