"""Each model's score and what it rests on: picks by position, rotations, repeats, prompt and settings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from seedui.analysis.summary import Model, Report
from seedui.models.outcomes import SHRUNK
from seedui.models.prompts import NO_DETAIL, PROMPTS, Prompt, as_sent
from seedui.report.document import Block, Link, Points, Table, TableRow, Text, filled_table, score_cells
from seedui.scoring.replies.evalscope_rule import HARNESS
from seedui.wording import AT_LEAST, NOTHING, count, listed, p_value, people, percent, points, span

_ENOUGH_PICKS = 20
_MOST_POSITIONS = 6
_MOST_FINGERPRINTS = 3


def scores(report: Report) -> list[Block]:
    rows = [
        TableRow(
            [
                model.name,
                *score_cells(model),
                *(f"{number:,}" for number in (model.items, model.unparsed, model.errors)),
                f"{percent(model.harness_accuracy)} of {model.harness_items:,}"
                if model.harness_items
                else NOTHING,
            ],
            Link(model.responder_id),
        )
        for model in report.models
    ]
    caption = (
        "Each model on all the items that it answered. An unparsed reply counts as wrong; an error is a "
        "failed call and is left out."
    )
    if report.human:
        caption += (
            " The main table takes only the items that "
            f"{people(report.simulated)} answered, weighted by their answers, so it can differ."
        )
    if any(model.harness_items for model in report.models):
        caption += " Harness is the score by the reading of its own harness, or by evalscope's rule."
    header = "Model", "On all its items", "95% interval", "Items", "Unparsed", "Errors", "Harness"
    warnings = [
        Text(f"{model.name} answered as {listed(model.versions)}, so its score may mix models.", "warning")
        for model in report.models
        if len(model.versions) > 1
    ]
    return [*filled_table(caption, header, rows), *warnings]


def caveats(report: Report) -> list[Block]:
    """For beside the main table: where a model did not get the whole item, or could not finish its reply."""
    return [Text(f"{model.name}: {said}.", "note") for model in report.models for said in _caveats(model)]


def _caveats(model: Model) -> Iterator[str]:
    cuts, of_all = model.cuts, f"of its {count(model.items, 'reply', 'replies')}"
    if cuts.scored:
        cap = f"the cap of {cuts.cap:,} tokens" if cuts.cap else "a token cap"
        yield (
            f"{cuts.scored:,} {of_all} {'was' if cuts.scored == 1 else 'were'} cut at {cap}, "
            f"{cuts.unanswered:,} before giving an answer, which counts as wrong"
        )
    if cuts.probable:
        yield (
            f"{cuts.probable:,} {of_all} seem to have been cut at its server's own token cap, and count as "
            "wrong. Run the model again to ask for them with more room"
        )
    if cuts.failed:
        verb = "is" if cuts.failed == 1 else "are"
        yield f"{count(cuts.failed, 'item')} {verb} left out, as its server cut the reply at a cap of its own"
    if isinstance(changes := model.details.get("adjustments"), list):
        yield from (change for change in map(str, changes) if change.startswith(SHRUNK))


def without_few_picks(report: Report) -> Report:
    """The shares of a few picks give keys away."""
    models = [
        each
        if each.position_bias and each.position_bias.picks >= _ENOUGH_PICKS
        else replace(each, position_bias=None, position_shares={})
        for each in report.models
    ]
    return replace(report, models=models)


def position_bias(report: Report) -> list[Block]:
    biases = {model.name: model.position_bias for model in report.models if model.position_bias}
    if not biases:
        return []
    letters = max((list(bias.positions) for bias in biases.values()), key=len)
    shown = letters[:_MOST_POSITIONS]
    rows = []
    for name, bias in biases.items():
        places = [bias.positions.get(letter) for letter in shown]
        picked = [percent(each.share if each else None) for each in places]
        expected = [percent(each.expected if each else None) for each in places]
        rows += [
            TableRow([name, "picked", *picked, f"{bias.picks:,}", p_value(bias.p_value)], starts_group=True),
            TableRow(["", "expected", *expected, "", ""]),
        ]
    caption = (
        "Each model's share of picks by position, and what one as accurate but with no bias would pick, "
        "given where the keys are. P is Holm-adjusted."
    )
    if len(letters) > len(shown):
        caption += f" The test takes in all {len(letters)} positions, and the report as JSON lists them."
    leanings = [sentence for model in report.models for sentence in _leaning(model)]
    return [
        Table(caption, ("Model", "Share", *shown, "Picks", "P"), rows, 2),
        Points(leanings) if leanings else Text("No model's picks lean more than chance would explain."),
    ]


def _leaning(model: Model) -> Iterator[str]:
    if not (bias := model.position_bias) or not bias.favoured:
        return
    favoured = bias.positions[bias.favoured]
    sentence = (
        f"{model.name} favours {bias.favoured} more than chance would explain: {percent(favoured.share)} "
        f"of its picks, where {percent(favoured.expected)} is expected."
    )
    others = [
        (each.accuracy, letter, each.keys)
        for letter, each in bias.positions.items()
        if each.accuracy is not None and letter != bias.favoured
    ]
    if favoured.keys and others:
        accuracy, letter, keys = min(others)
        sentence += (
            f" Its picks were right on {percent(favoured.accuracy)} of the {count(favoured.keys, 'item')} "
            f"keyed {bias.favoured}, and on {percent(accuracy)} of the {keys:,} keyed {letter}."
        )
    yield sentence if model.circular else f"{sentence} Rotating the choices gives a score free of that."


def rotations(report: Report) -> list[Block]:
    if not (found := {model.name: model.circular for model in report.models if model.circular}):
        return []
    rows = [
        TableRow(
            [
                name,
                percent(each.accuracy),
                span(each.low, each.high),
                percent(each.mean_accuracy),
                percent(each.plain_accuracy),
                f"{each.items:,}",
                f"{each.answers:,}",
            ]
        )
        for name, each in found.items()
    ]
    caption = (
        "Circular is the share of items that a model got right under every rotation of the choices, and Mean "
        "its accuracy over the rotations. Plain is in the dataset's order, on the same items. People saw one "
        "order each, so Circular is not comparable with their score."
    )
    header = "Model", "Circular", "95% interval", "Mean", "Plain", "Items", "Answers"
    notes = [
        f"{name}: {note}"
        for name, each in found.items()
        for number, note in (
            (
                each.unrotated,
                f"on {count(each.unrotated, 'item')} no choice can move, so one answer decides.",
            ),
            (
                each.left_out,
                f"this leaves out {count(each.left_out, 'item')} not answered in every rotation.",
            ),
        )
        if number
    ]
    return [Table(caption, header, rows), *(Text(note, "note") for note in notes)]


def repeats(report: Report) -> list[Block]:
    rows = [
        TableRow(
            [
                model.name,
                str(each.runs),
                (AT_LEAST if each.ungraded else "") + percent(each.mean_accuracy),
                span(min(each.accuracies), max(each.accuracies)),
                points(each.standard_deviation),
                percent(each.same_answer),
                f"{each.items:,}",
            ]
        )
        for model in report.models
        if (each := model.repeats)
    ]
    caption = (
        "The same requests, sent again, on the items that every run answered. SD is the standard deviation "
        "between runs, in points. Other figures are of the first run."
    )
    header = "Model", "Runs", "Mean", "Range", "SD", "Same answer", "Items"
    return [Table(caption, header, rows)] if rows else []


def provenance(report: Report) -> list[Block]:
    known = [f"{model.name}: {'; '.join(facts)}." for model in report.models if (facts := _facts(model))]
    return [Text("The record holds these facts about the models' replies."), Points(known)] if known else []


def _facts(model: Model) -> list[str]:
    facts = []
    if model.dates:
        first, last = model.dates
        when = f"on {first}" if first == last else f"from {first} to {last}"
        runs = ", rotations and repeats included," if model.replies > model.items else ""
        facts.append(f"{count(model.replies, 'reply', 'replies')}{runs} {when}")
    if model.versions:
        facts.append(f"served as {listed(model.versions)}")
    if model.system_fingerprints:
        facts.append(_fingerprints(model.system_fingerprints))
    if model.replies_with_tokens:
        used = ((model.input_tokens, "in"), (model.output_tokens, "out"))
        tokens = listed([f"{number:,} tokens {way}" for number, way in used if number is not None])
        if model.replies_with_tokens < model.replies:
            tokens += f", for the {model.replies_with_tokens:,} that gave a count"
        facts.append(tokens)
    return facts


def _fingerprints(found: Sequence[str]) -> str:
    if len(found) > _MOST_FINGERPRINTS:
        return f"{len(found):,} system fingerprints"
    return f"system fingerprint{'s' if len(found) > 1 else ''} {listed(found)}"


def setups(report: Report) -> list[Block]:
    known = [f"{each.name}: {'; '.join(facts)}." for each in report.models if (facts := _setup(each.details))]
    found: list[Block] = [Text("Models were run as follows."), Points(known)] if known else []
    users: dict[Prompt, list[str]] = {}
    for model in report.models:
        if isinstance(prompt := model.details.get("prompt"), str) and prompt:
            form = replace(as_sent(prompt, model.details.get("settings")), detail="")
            users.setdefault(form, []).append(model.name)
    for form, models in users.items():
        found += _prompt(report, form, listed(models))
    return found


def _prompt(report: Report, prompt: Prompt, models: str) -> Iterator[Block]:
    place = "before" if prompt.image_first else "after"
    yield Text(
        f"The prompt of {models} follows. It was one user message, with the item's own words for those in "
        f"braces, and any image {place} the text unless the item placed it."
    )
    has_choices = "choice" in report.dataset.scorers
    if has_choices or not prompt.typed_template:
        yield Text(prompt.template.strip(), "verbatim")
    if report.dataset.is_typed and prompt.typed_template:
        yield Text("For any answer but a single choice, with an instruction on its format, it was:")
        yield Text(prompt.typed_template.strip(), "verbatim")


def _setup(details: Mapping[str, Any]) -> list[str]:
    facts = ["simulated"] if details.get("simulated") else []
    if model := details.get("model"):
        facts.append(f"requested as {model}")
    if (harness := details.get("harness")) and harness != HARNESS:
        facts.append(f"run by {harness}")
    if isinstance(score := details.get("reported_score"), int | float):
        facts.append(f"its harness reported {percent(score) if score <= 1 else score}")
    if isinstance(prompt := details.get("prompt"), str) and prompt:
        facts.append(f"{prompt}'s prompt" if prompt in PROMPTS else "a prompt of its own")
    if isinstance(settings := details.get("settings"), Mapping):
        facts += _settings(settings)
    if isinstance(changes := details.get("adjustments"), list):
        facts += [f"changed for its endpoint: {str(change).rstrip('.')}" for change in changes]
    return facts


def _settings(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        match name, value:
            case "image", bool():
                yield "with images" if value else "without images"
            case "detail", str():
                if settings.get("image") is not False and value not in ("auto", NO_DETAIL):
                    yield f"image detail {value}"
            case "coordinates", str():
                yield "points in pixels" if value == "pixels" else f"points from 0 to {value}"
            case "max_tokens", None:
                yield "no token cap"
            case "max_tokens", int():
                yield f"at most {value:,} tokens"
            case "temperature", int() | float():
                yield f"temperature {value:g}"
            case _:
                yield from _fields("" if name == "extra_body" else name, value)


def _fields(path: str, value: Any) -> Iterator[str]:
    """Under the names that they were sent by, so that a reader can send the same."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _fields(f"{path}.{name}" if path else name, inner)
    else:
        yield f"{path} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
