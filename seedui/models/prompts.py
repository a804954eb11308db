"""What a model is sent: a harness's own prompt or the owner's template, with the images in place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from seedui.errors import SeeduiError
from seedui.items import Item
from seedui.items.presentation import PLAIN, Part, PlacedImage, Presentation, Shown, present
from seedui.items.readers.text import read_text
from seedui.scoring import scorer_of

DEFAULT_PROMPT = "evalscope"
NO_DETAIL = "none"
DETAILS = ("auto", "low", "high", "original", NO_DETAIL)
LETTERS_FORMAT = "Answer with their letters, with commas between them."
POINT_FORMAT = (
    "Answer with the point to click, as (x, y). The image's top left corner is (0, 0), and its bottom right "
    "corner is ({right}, {bottom})."
)


@dataclass(frozen=True)
class Prompt:
    template: str
    after_letter: str = ")"
    image_first: bool = False
    typed_template: str = ""
    """For all but a single choice. `{choices}` ends in the instruction on format. Empty uses `template`."""
    detail: str = "auto"
    """Sent with each image."""


PROMPTS = {
    "evalscope": Prompt(
        "Answer the following multiple choice question. The last line of your response should be of the "
        "following format: 'ANSWER: [LETTER]' (without quotes) where [LETTER] is one of {letters}. "
        "Think step by step before answering.\n\n{question}\n\n{choices}",
        typed_template="Answer the following question. The last line of your response should be of the "
        "following format: 'ANSWER: [ANSWER]' (without quotes) where [ANSWER] follows the instruction below "
        "the question. Think step by step before answering.\n\n{question}\n\n{choices}",
    ),
    "lmms-eval": Prompt(
        "{question}\n{choices}\nAnswer with the option's letter from the given choices directly.",
        ".",
        image_first=True,
        typed_template="{question}\n{choices}",
        detail=NO_DETAIL,
    ),
    "vlmevalkit": Prompt(
        "{hint}Question: {question}\nOptions:\n{choices}\n"
        "Please select the correct answer from the options above. \n",
        ".",
        image_first=True,
        typed_template="{hint}Question: {question}\n{choices}",
        detail="high",
    ),
}

# Not str.format: a template may hold other braces, as in \boxed{}.
_FIELD = re.compile(r"\{(question|choices|letters|hint)\}")


def prompt_of(prompt: str | Prompt) -> Prompt:
    """A text is a name in PROMPTS, or a template."""
    if isinstance(prompt, Prompt):
        return prompt
    if prompt in PROMPTS:
        return PROMPTS[prompt]
    if not {"question", "choices"} <= set(_FIELD.findall(prompt)):
        raise SeeduiError(
            f"A prompt is {', '.join(PROMPTS)}, or a template that holds {{question}} and {{choices}}."
        )
    return Prompt(prompt)


def as_sent(prompt: str, settings: object) -> Prompt:
    """The prompt of a run that has these stored settings. A harness's own run has none."""
    form = PROMPTS.get(prompt) or Prompt(prompt)
    if not isinstance(settings, Mapping):
        return form
    if "detail" in settings:
        return replace(form, detail=str(settings["detail"]))
    # A run that was begun before `detail` was stored goes on as it began.
    return replace(form, detail="auto", image_first=prompt == "vlmevalkit")


def prompt_text(item: Item, prompt: str | Prompt = DEFAULT_PROMPT, presentation: Presentation = PLAIN) -> str:
    form = prompt_of(prompt)
    shown = present(item, presentation)
    template = form.template if item.is_single_choice else form.typed_template or form.template
    pairs = zip(shown.letters, shown.choices, strict=True)
    choices = "\n".join(f"{letter}{form.after_letter} {choice}" for letter, choice in pairs)
    lead = f"{item.context}\n" if item.context and "{hint}" not in template else ""
    hint = shown.context
    fields = {
        "question": lead + shown.question,
        "choices": "\n".join(filter(None, (choices, _format(item, shown)))),
        "letters": ",".join(shown.letters),
        "hint": f"Hint: {hint}\n" if hint else "",
    }
    return _FIELD.sub(lambda field: fields[field[1]], template)


def _format(item: Item, shown: Shown) -> str:
    """A person's instruction, with how to write down what they would click."""
    if grid := shown.grid or shown.image_size:
        return POINT_FORMAT.format(right=grid[0], bottom=grid[1])
    instruction = str(scorer_of(item).instruction(item) or "")
    return f"{instruction} {LETTERS_FORMAT}" if item.widget else instruction


def prompt_parts(
    item: Item, prompt: str | Prompt = DEFAULT_PROMPT, presentation: Presentation = PLAIN
) -> list[Part]:
    """The text with each image at its first mark, or else at one end. Several images are numbered."""
    shown = present(item, presentation)
    parts = list(shown.parts(prompt_text(item, prompt, presentation)))
    images = (PlacedImage(number, source) for number, source in enumerate(shown.images, 1))
    unplaced = [image for image in images if image not in parts]
    sent: list[Part] = []
    for part in [*unplaced, *parts] if prompt_of(prompt).image_first else [*parts, *unplaced]:
        if isinstance(part, str):
            sent.append(part)
        elif part in sent:
            sent.append(f"Image {part.number}")
        elif len(shown.images) == 1:
            sent.append(part)
        else:
            label = f"Image {part.number}:"
            sent += [f"\n{label}" if part in unplaced else label, part]
    return _joined(sent)


def _joined(parts: list[Part]) -> list[Part]:
    """With no text beside another, and none that is blank, which some endpoints refuse."""
    joined: list[Part] = []
    for part in parts:
        if isinstance(part, str) and joined and isinstance(joined[-1], str):
            joined[-1] += part
        else:
            joined.append(part)
    return [part for part in joined if not isinstance(part, str) or part.strip()]


def read_prompt(name: str, folder: Path = Path()) -> str:
    """A prompt's name as it is, or the text of the template file with that name."""
    if name.lower() in PROMPTS:
        return name.lower()
    path = folder / name
    try:
        template = read_text(path).strip("\n")
    except OSError as error:
        raise SeeduiError(
            f"The prompt {name} is not one of {', '.join(PROMPTS)}, and no template file can be read at "
            f"{path}: {error.strerror}."
        ) from error
    try:
        prompt_of(template)
    except SeeduiError as error:
        raise SeeduiError(f"{path}: a template must hold both {{question}} and {{choices}}.") from error
    return template
