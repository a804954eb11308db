"""The layouts of known benchmarks, as the Hub and VLMEvalKit ship them. Each is told from its columns."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from typing import Any

from seedui.items.images import digest_of
from seedui.items.item import AverageOver, plain_text
from seedui.items.layouts.spelled_out import without_labels, without_preamble
from seedui.items.points import coordinates_in, from_sizes
from seedui.items.readers.rows import Row, as_text

Cells = Mapping[str, Any]
_CHOICES = "choices options a choice_a option_a choice_1 option_1"


@dataclass(frozen=True)
class Layout:
    """With no arguments, anyone's file."""

    name: str = ""
    marks: str = ""
    """Columns that it has."""
    lacks: str = ""
    signs: Mapping[str, str] = field(default_factory=dict)
    """Where its columns are too usual: a pattern for some cells of its first row ("" for the file's name)."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """As `--column` gives them."""
    derive: Callable[[Cells], Cells] | None = None
    """From a row, cells to add or replace."""
    supplies_question: bool = False
    scorer: str = ""
    key_base: int | None = None
    fixed_order: bool = False
    as_written: bool = False
    """Whether the text is never tidied."""
    placed_only: bool = False
    """Whether an image that the question and choices don't place belongs to the worked solution."""
    split: str = ""
    """The one that papers report."""
    average_over: AverageOver = ""
    note: str = ""

    def fits(self, row: Row) -> bool:
        return all(
            re.search(pattern, as_text(row.values.get(column)) if column else row.file, re.IGNORECASE)
            for column, pattern in self.signs.items()
        )


def _mathvista(cells: Cells) -> Cells:
    question, kind = as_text(cells.get("question")), cells.get("answer_type")
    about = cells.get("metadata")
    places = str(len(as_text(cells.get("answer")).partition(".")[2])) if kind == "float" else ""
    return {
        "answer_text": cells.get("answer"),
        "subset": cells.get("task") or (about.get("task") if isinstance(about, dict) else ""),
        "precision": "0" if kind == "integer" else as_text(cells.get("precision")) or places,
        # The preamble asks for a format, as seedui does itself. For a list it says more.
        "question": question if kind == "list" else without_preamble(question),
    }


def _mmmu(cells: Cells) -> Cells:
    subject = as_text(cells.get("id")).partition("_")[2].rpartition("_")[0]
    return {"subject": cells.get("category") or subject, "precision": "2"}


def _charxiv(cells: Cells) -> Cells:
    """Its prompt asks for as many decimals as the key has, where the number is not printed in the chart."""
    question = as_text(cells.get("question"))
    is_asked = as_text(cells.get("reasoning_a_type") or cells.get("inst_category")) == "4" or re.search(
        "exact integer|decimal places", question
    )
    key = re.fullmatch(r"-?\d+(?:\.(\d+))?", as_text(cells.get("reasoning_a") or cells.get("answer")).strip())
    return {"precision": str(len(key[1] or "")) if is_asked and key else ""}


def _mme(cells: Cells) -> Cells:
    question = digest_of(plain_text(as_text(cells.get("question"))).encode(errors="replace"))
    return {"question_id": f"{as_text(cells.get('question_id'))}#{question[:6]}"}


def _screenspot(cells: Cells) -> Cells:
    """Its authors give a box's width and height, in pixels. Copies on the Hub give its corners, as shares."""
    box = coordinates_in(as_text(cells.get("bbox")))
    return {"bbox": list(from_sizes(box))} if len(box) == 4 and max(box) > 1.5 else {}


def _screenspot_pro(cells: Cells) -> Cells:
    """As shares of `img_size`, by which its own scorer goes, whatever the size of the file."""
    box, size = (coordinates_in(as_text(cells.get(name))) for name in ("bbox", "img_size"))
    if len(size) != 2 or not all(size) or max(box, default=0) <= 1.5:
        return {}
    return {"bbox": [f"{each / size[at % 2]:.15f}" for at, each in enumerate(box)]}


_MATHVISTA_NOTE = (
    "MathVista's official score has a model read the answer out of each reply. seedui reads it by rule, "
    "so its score is not the official one."
)
_CHARXIV_NOTE = "CharXiv's official score has a model as judge, so seedui's is not the official score."
_MME_NOTE = (
    "Each MME question is one item. The official score also counts an image's two questions as a pair, "
    "and sums over categories, so seedui's is not the official score."
)
_MME_SIGNS = {
    "question": r"Please answer yes or no\.\s*$",
    "category": "^(existence|count|position|color|posters|celebrity|scene|landmark|artwork|OCR"
    "|(commonsense|code)_reasoning|numerical_calculation|text_translation)$",
}
_OCRBENCH_TASKS = "(Text|writing|String|Expression) Recognition$|(centric|oriented) VQA$|^Key Information"

LAYOUTS = (
    Layout("SEED-Bench-2-Plus", "question_id data_id question_image_type choice_a", as_written=True),
    Layout(
        "BLINK",
        "idx sub_task prompt choices image_1",
        # Only the prompt says which image is which.
        columns={"question_id": "idx", "question": "prompt", "subset": "sub_task"},
        split="val",
        average_over="subset",
    ),
    Layout(
        "ChartQA", "type", _CHOICES, {"type": "^(human|augmented)_"}, {"subset": "type"}, scorer="relaxed"
    ),
    Layout(
        "ChartQA", "index split", _CHOICES, {"split": "_(human|aug)"}, {"subset": "split"}, scorer="relaxed"
    ),
    Layout("ChartQA", "human_or_machine", _CHOICES, columns={"subset": "human_or_machine"}, scorer="relaxed"),
    Layout("ChartQA", "imgname query label", _CHOICES, scorer="relaxed"),
    Layout(
        "CharXiv",
        "figure_path reasoning_q",
        columns={"question_id": "figure_path", "question": "reasoning_q", "key": "reasoning_a"},
        split="validation",
        derive=_charxiv,
        supplies_question=True,
        note="Each chart's reasoning question is one item. Its four descriptive questions are left out: the "
        f"file has their numbers and not their words. {_CHARXIV_NOTE}",
    ),
    Layout("CharXiv", "index grading_query", _CHOICES, derive=_charxiv, note=_CHARXIV_NOTE),
    Layout("CharXiv", "figure_id inst_category qa_source", _CHOICES, derive=_charxiv, note=_CHARXIV_NOTE),
    Layout("DocVQA", "questionid answers docid", _CHOICES, scorer="anls"),
    Layout("InfographicVQA", "questionid answers answer_type image_url", _CHOICES, scorer="anls"),
    Layout("DocVQA", "index answer", _CHOICES, {"": "docvqa"}, scorer="anls"),
    Layout("InfographicVQA", "index answer", _CHOICES, {"": "infovqa"}, scorer="anls"),
    Layout(
        "MathVista",
        "pid question_type answer_type decoded_image",
        columns={"question_id": "pid", "key": "answer_text", "image": "decoded_image"},
        split="testmini",
        derive=_mathvista,
        note=_MATHVISTA_NOTE,
    ),
    Layout(
        "MathVista",
        "pid question_type answer_type precision",
        columns={"key": "answer_text"},
        derive=_mathvista,
        note=_MATHVISTA_NOTE,
    ),
    Layout(
        "MathVista",
        "index question_type answer_type answer_option",
        # Its `context` is the kind of image.
        columns={"key": "answer_text", "context": ""},
        derive=_mathvista,
        note=_MATHVISTA_NOTE,
    ),
    Layout("MMBench", "index hint a b l2_category source comment", split="dev"),
    Layout(
        "MMBench",
        "index hint a b",
        signs={"l2_category": "^(coarse|finegrained)_perception|^(attribute|relation|logic)_reasoning$"},
        split="dev",
    ),
    Layout("MME", "question_id category", _CHOICES, _MME_SIGNS, derive=_mme, note=_MME_NOTE),
    Layout("MME", "index category", _CHOICES, _MME_SIGNS, note=_MME_NOTE),
    Layout(
        "MME-RealWorld",
        "bytes multi_choice_options",
        columns={"choices": "multi_choice_options", "image": "bytes"},
        derive=lambda cells: {"multi_choice_options": without_labels(cells["multi_choice_options"])},
    ),
    Layout("MME-RealWorld", "index multi_choice_options a"),
    Layout(
        "MMMU",
        "id topic_difficulty subfield question_type",
        columns={"subset": "subject", "subtype": "subfield"},
        derive=_mmmu,
        placed_only=True,
        split="validation",
        note="MMMU's official score takes an open answer as right if any phrase of the reply fits. seedui "
        "scores the one answer that a reply commits to, so on those items its score is not the official one.",
    ),
    Layout(
        "MMMU-Pro", "id options image_1 img_type subject", columns={"subset": "subject"}, placed_only=True
    ),
    Layout(
        "MMMU-Pro, vision",
        "id image options answer subject",
        "question question_text query prompt",
        {"id": r"^(test|validation|dev)_\w+_\d+$"},
        columns={"subset": "subject"},
        derive=lambda _: {"question": "Answer the question in the image."},
        supplies_question=True,
        fixed_order=True,
        note="Each question is in its image. seedui also lists the choices as text, in the image's order, "
        "which the official prompt does not.",
    ),
    Layout("MMStar", "index bench l2_category a"),
    Layout("MMStar", "index meta_info l2_category", _CHOICES, average_over="subtype"),
    Layout(
        "OCRBench",
        "dataset question_type answer",
        _CHOICES,
        {"question_type": _OCRBENCH_TASKS},
        {"subset": "question_type"},
        scorer="contains",
    ),
    Layout("OCRBench", "index category", _CHOICES, {"category": _OCRBENCH_TASKS}, scorer="contains"),
    Layout(
        "OCRBench",
        "dataset_name type",
        _CHOICES,
        {"type": _OCRBENCH_TASKS},
        {"subset": "type"},
        scorer="contains",
    ),
    Layout(
        "POPE",
        "category",
        _CHOICES,
        {"category": "^((random|popular|adversarial),?)+$", "question": "^Is there"},
        note="POPE's official score is F1, and VLMEvalKit counts a row once for each of its categories. "
        "seedui's is accuracy with each row once, so it is not the official score.",
    ),
    Layout(
        "ScienceQA",
        "choices hint subject topic lecture solution",
        columns={"subset": "subject", "subtype": "topic"},
        key_base=0,
        note="ScienceQA's lecture and solution give the answer away, so nobody is shown them.",
    ),
    Layout(
        "ScreenSpot",
        "bbox data_type data_source",
        _CHOICES,
        columns={"key": "bbox", "subset": "data_source", "subtype": "data_type"},
        derive=_screenspot,
        scorer="point",
    ),
    Layout(
        "ScreenSpot-Pro",
        "bbox ui_type",
        _CHOICES,
        columns={"key": "bbox", "subset": "group,category", "subtype": "ui_type"},
        derive=_screenspot_pro,
        scorer="point",
    ),
)


def layouts_with(names: Set[str]) -> list[Layout]:
    return [each for each in LAYOUTS if names >= {*each.marks.split()} and not names & {*each.lacks.split()}]


def layout_of(row: Row) -> Layout:
    return next((layout for layout in layouts_with(row.values.keys()) if layout.fits(row)), Layout())
