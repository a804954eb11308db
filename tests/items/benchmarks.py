"""Made-up rows in the layout of each known benchmark, and the items that they should become."""

import base64

from tests.items.forms import delimited, parquet_bytes
from tests.support import png


def embedded(shade):
    return {"bytes": png(shade), "path": f"{shade}.png"}


def encoded(shade):
    return base64.b64encode(png(shade)).decode()


def numbered(*shades, columns=4):
    return {f"image_{n + 1}": embedded(shades[n]) if n < len(shades) else None for n in range(columns)}


def lettered(*choices, absent=""):
    return dict(zip("ABCD", (*choices, *[absent] * 4), strict=False))


def choice(question, choices, key, *images, **more):
    fields = {"question": question, "choices": choices, "key": key, "scorer": "choice", "images": images}
    return {"context": "", "answers": (), "fixed_order": False} | fields | more


def typed(question, scorer, answers, *images, **more):
    return choice(question, (), answers[0], *images) | {"scorer": scorer, "answers": answers} | more


def mmbench(absent, image):
    def row(index, choices, answer, hint=absent):
        cells = {
            "index": index,
            "question": "Which is wider?",
            "hint": hint,
            **lettered(*choices, absent=absent),
        }
        return cells | {
            "answer": answer,
            "category": "size",
            "L2-category": "coarse_perception",
            "image": image(index),
        }

    return [
        row(1000007, ("Bay", "Lake"), "A", "Use the scale."),
        row(7, ("Lake", "Bay"), "B", "Use the scale."),
        row(8, ("Cove", "Bay", "Lake"), "C"),
    ]


def mme(cells):
    return [
        cells(n) | {"question": f"Is it {hue}? Please answer yes or no.", "answer": key, "category": "color"}
        for n, (hue, key) in enumerate((("red", "No"), ("blue", "Yes")))
    ]


MMBENCH = [
    choice("Which is wider?", ("Lake", "Bay"), "B", 7, context="Use the scale.", question_id="7"),
    choice("Which is wider?", ("Cove", "Bay", "Lake"), "C", 8, question_id="8"),
]
MME = [
    choice("Is it red? Please answer yes or no.", ("Yes", "No"), "B", 1, fixed_order=True),
    choice("Is it blue? Please answer yes or no.", ("Yes", "No"), "A", 1, fixed_order=True),
]
MMMU = [
    choice("Which is <image 1>?", ("<image 2>", r"$\pi$"), "B", 1, 2, subset="Art_Theory", subtype="Form"),
    typed("How far, in <image 1>?", "number", ("3.5",), 3, precision=2),
    typed("What share?", "number", ("1/4", "0.25"), 4, precision=2),
]
_MMMU = {"topic_difficulty": "Easy", "subfield": "Form", "question_type": "open"}
_MMMU_ROWS = [
    _MMMU | {"id": f"validation_Art_Theory_{n}", "question": item["question"], "answer": answer}
    for n, (item, answer) in enumerate(zip(MMMU, ("B", "3.5", "['1/4', '0.25']"), strict=True))
]
_MATHVISTA = {"unit": None, "precision": None, "choices": None, "question_type": "free_form"}
_MATHVISTA |= {"image": "images/absent.jpg", "metadata": {"task": "figures", "context": "bar chart"}}
_PREAMBLE = "Hint: Please answer the question and give the final value at the end.\nQuestion: "
_SIGN = choice("What is on the sign?", ("A bus", "A tram"), "B", 1)
_SCIENCE = {"subject": "natural science", "topic": "maps", "lecture": "Maps.", "solution": "It is B."}

# fmt: off
LAYOUTS = {
    "ai2d.parquet": ("", [
        {"question": "Which is the leaf?", "options": ["b", "a"], "answer": "1", "image": embedded(1)},
        {"question": "How many roots?", "options": ["3", "2"], "answer": "0", "image": embedded(2)},
    ], [choice("Which is the leaf?", ("b", "a"), "B", 1), choice("How many roots?", ("3", "2"), "A", 2)]),
    "blink.parquet": ("BLINK", [
        {"idx": "val_Jigsaw_1", "question": "Which fits?", "sub_task": "Jigsaw", **numbered(1, 2, 3),
         "choices": ["the second", "the third"], "answer": "(B)",
         "prompt": "The first has a gap. Which fits?\nSelect from the following choices.\n\n"
                   "(A) the second\n(B) the third\n"},
    ], [choice("The first has a gap. Which fits?", ("the second", "the third"), "B", 1, 2, 3,
               question_id="val_Jigsaw_1", subset="Jigsaw")]),
    "chartqa.parquet": ("ChartQA", [
        {"type": "human_test", "question": "Is it rising?", "answer": "No", "image": embedded(1)},
        {"type": "human_test", "question": "Is it rising?", "answer": "No", "image": embedded(1)},
        {"type": "augmented_test", "question": "When?", "answer": "[2014, 2016]", "image": embedded(1)},
    ], [typed("Is it rising?", "relaxed", ("No",), 1, subset="human_test"),
        typed("When?", "relaxed", ("[2014, 2016]",), 1)]),
    "chartqa_listed.parquet": ("ChartQA", [
        {"image": embedded(1), "query": "How high?", "label": ["4"], "human_or_machine": 0},
    ], [typed("How high?", "relaxed", ("4",), 1)]),
    "chartqa_own.parquet": ("ChartQA", [
        {"imgname": embedded(1), "query": "How high?", "label": "4"},
    ], [typed("How high?", "relaxed", ("4",), 1)]),
    "charxiv_own.parquet": ("CharXiv", [
        {"figure_id": 4, "image": embedded(1), "query": "What share?", "answer": "0.25", "inst_category": 4,
         "qa_source": 1},
    ], [typed("What share?", "number", ("0.25",), 1, precision=2)]),
    "ocrbench_own.parquet": ("OCRBench", [
        {"dataset_name": "Signs", "id": 5, "question": "What is written?", "answers": "007",
         "type": "Digit String Recognition", "image": embedded(1)},
    ], [typed("What is written?", "contains", ("007",), 1, subset="Digit String Recognition")]),
    "pope.tsv": ("POPE", [
        {"index": 0, "question": "Is there a cup? Please answer yes or no.", "answer": "No",
         "category": "random,popular", "image": encoded(1)},
    ], [choice("Is there a cup? Please answer yes or no.", ("Yes", "No"), "B", 1, fixed_order=True)]),
    "like_mmbench.tsv": ("", [
        {"index": 0, "question": _SIGN["question"], "hint": "", **lettered("A bus", "A tram"), "answer": "B",
         "l2-category": "signs", "image": encoded(1)},
    ], [_SIGN]),
    "like_mmmu_pro_vision.parquet": ("", [
        {"id": "1", "problem": _SIGN["question"], "options": ["A bus", "A tram"], "answer": "B",
         "subject": "Art", "image": embedded(1)},
    ], [_SIGN]),
    "mmmu_solution.parquet": ("MMMU", [
        _MMMU | {"id": "validation_Art_1", "question": "Is <image 1> like <image 3>?", "answer": "A",
                 "options": "['x', 'y']", "explanation": "See <image 2>.", **numbered(1, 2, 3)},
    ], [choice("Is <image 1> like <image 2>?", ("x", "y"), "A", 1, 3)]),
    "mmmu_splits.tsv": ("MMMU", [
        _MMMU | {"id": f"{split}_Art_1", "split": split, "question": _SIGN["question"],
                 **lettered("A bus", "A tram"), "answer": "B", "image": encoded(shade)}
        for split, shade in (("dev", 2), ("validation", 1))
    ], [_SIGN]),
    "chartqa.tsv": ("ChartQA", [
        {"index": 0, "question": "How high?", "answer": "4", "split": "test_human", "image": encoded(1)},
    ], [typed("How high?", "relaxed", ("4",), 1)]),
    "charxiv.parquet": ("CharXiv", [
        {"image": embedded(1), "category": "econ", "figure_path": "images/4.jpg", "descriptive_q1": 7,
         "descriptive_a1": "Year", "reasoning_q": "Which peaks first?", "reasoning_a": "Peru"},
    ], [typed("Which peaks first?", "graded", ("Peru",), 1, question_id="images/4.jpg", subset="econ")]),
    "charxiv.tsv": ("CharXiv", [
        {"index": 0, "question": "Which peaks?", "answer": "Peru", "grading_query": "-", "image": encoded(1)},
    ], [typed("Which peaks?", "graded", ("Peru",), 1)]),
    "docvqa.parquet": ("DocVQA", [
        {"questionId": "9", "question": "Whose?", "image": embedded(1), "docId": 3, "answers": ["Al", "AB"]},
    ], [typed("Whose?", "anls", ("Al", "AB"), 1, question_id="9")]),
    "DocVQA_VAL.tsv": ("DocVQA", [
        {"index": 9, "question": "Whose?", "answer": "['Al', 'A. B.']", "image": encoded(1)},
    ], [typed("Whose?", "anls", ("Al", "A. B."), 1)]),
    "infographics.parquet": ("InfographicVQA", [
        {"questionId": "9", "question": "Whose?", "answers": ["Al"], "answer_type": ["span"],
         "image": embedded(1), "image_url": "https://example.org/a.png"},
    ], [typed("Whose?", "anls", ("Al",), 1)]),
    "mathvista.parquet": ("MathVista", [
        _MATHVISTA | {"pid": "1", "question": "Which?", "decoded_image": embedded(1), "choices": ["B", "A"],
                      "answer": "A", "answer_type": "text"},
        _MATHVISTA | {"pid": "2", "question": "How heavy?", "decoded_image": embedded(2), "unit": "g",
                      "precision": 2.0, "answer": "0.25", "answer_type": "float"},
        _MATHVISTA | {"pid": "3", "question": "How many?", "decoded_image": embedded(3), "answer": "6",
                      "answer_type": "integer"},
    ], [choice("Which?", ("B", "A"), "B", 1, question_id="1", subset="figures"),
        typed("How heavy?", "number", ("0.25",), 2, context="Unit: g", precision=2),
        typed("How many?", "number", ("6",), 3, precision=0)]),
    "mathvista.tsv": ("MathVista", [
        {"index": index, "question": _PREAMBLE + question, "answer": answer, "question_type": "-",
         "answer_type": kind, "choices": choices, "answer_option": "", "context": "plot", "image": encoded(1)}
        for index, question, answer, kind, choices in (
            (1, "Find x.\nChoices:\n(A) π/2\n(B) π/4", "π/4", "text", "['π/2', 'π/4']"),
            (2, "Find y.", "1.5", "float", ""),
        )
    ], [choice("Find x.", ("π/2", "π/4"), "B", 1), typed("Find y.", "number", ("1.5",), 1, precision=1)]),
    "mmbench.parquet": ("MMBench", mmbench("nan", lambda index: embedded(index % 10)), MMBENCH),
    "mmbench.tsv": ("MMBench", mmbench("", lambda index: "7" if index > 8 else encoded(index)), MMBENCH),
    "mme.parquet": ("MME", mme(lambda n: {"question_id": "color/1.png", "image": embedded(1)}), MME),
    "mme.tsv": ("MME", mme(lambda n: {"index": n, "image": "0" if n else encoded(1)}), MME),
    "mme_realworld.parquet": ("MME-RealWorld", [
        {"bytes": encoded(1), "index": 0, "question": _SIGN["question"], "answer": "B",
         "multi-choice options": ["(A) A bus", "(B) A tram"]},
    ], [_SIGN]),
    "mme_realworld.tsv": ("MME-RealWorld", [
        {"index": 0, "image": encoded(1), "question": _SIGN["question"], "answer": "B",
         "multi-choice options": "(A) A bus\n(B) A tram", **lettered("A bus", "A tram")},
    ], [_SIGN]),
    "mmmu.parquet": ("MMMU", [
        row | numbered(*item["images"]) | {"options": str(list(item["choices"]))}
        for row, item in zip(_MMMU_ROWS, MMMU, strict=True)
    ], MMMU),
    "mmmu.tsv": ("MMMU", [
        row | {"index": n, **lettered(*item["choices"]), "category": "Art_Theory",
               "image": str([encoded(shade) for shade in item["images"]]), "image_path": "['a.jpg']"}
        for n, (row, item) in enumerate(zip(_MMMU_ROWS, MMMU, strict=True))
    ], MMMU),
    "mmmu_pro.parquet": ("MMMU-Pro", [
        {"id": "test_Art_1", "question": "<image 1> Cost?", "options": str(list("0123456789")), **numbered(1),
         "img_type": "['Tables']", "answer": "J", "subject": "Art"},
    ], [choice("<image 1> Cost?", tuple("0123456789"), "J", 1, subset="Art")]),
    "mmmu_pro_vision.parquet": ("MMMU-Pro, vision", [
        {"id": "test_Art_1", "image": embedded(1), "options": "['1', '2']", "answer": "B", "subject": "Art"},
    ], [choice("Answer the question in the image.", ("1", "2"), "B", 1, fixed_order=True)]),
    "mmstar.parquet": ("MMStar", [
        {"index": n, "question": question, "image": png(1), "answer": "B", "l2_category": "x",
         "meta_info": {"source": "made up"}}
        for n, question in enumerate((
            "What is on the sign?\nOptions: A: A bus, B: A tram, C: nan, D: nan",
            f"{_PREAMBLE}Find x.\nChoices:\n(A) 1, or 2\n(B) 3",
        ))
    ], [_SIGN, choice("Find x.", ("1, or 2", "3"), "B", 1)]),
    "mmstar.tsv": ("MMStar", [
        {"index": 0, "question": _SIGN["question"], **lettered("A bus", "A tram"), "answer": "B",
         "l2_category": "x", "bench": "made up", "image": encoded(1)},
    ], [_SIGN]),
    "ocrbench.parquet": ("OCRBench", [
        {"dataset": "IIIT5K", "question": "What is written?", "question_type": "Regular Text Recognition",
         "answer": ["007"], "image": embedded(1)},
    ], [typed("What is written?", "contains", ("007",), 1, subset="Regular Text Recognition")]),
    "ocrbench.tsv": ("OCRBench", [
        {"index": 0, "question": "What is written?", "answer": """["JO'S", 'JOS']""",
         "category": "Handwriting Recognition", "image": encoded(1)},
    ], [typed("What is written?", "contains", ("JO'S", "JOS"), 1)]),
    "realworldqa.parquet": ("", [
        {"image": embedded(1), "question": question, "answer": answer, "image_path": "0.webp"}
        for question, answer in (
            ("What is on the sign?\n\nA. A bus\nB. A tram\nPlease answer with only the letter.", "B"),
            ("How many lanes?", "2"),
            ("Is it dry?", "Yes"),
        )
    ], [_SIGN, typed("How many lanes?", "number", ("2",), 1), typed("Is it dry?", "graded", ("Yes",), 1)]),
    "scienceqa.parquet": ("ScienceQA", [
        _SCIENCE | {"image": embedded(1), "question": "Which?", "choices": ["1", "2"], "answer": 1,
                    "hint": "Look north."},
        _SCIENCE | {"image": None, "question": "Which rhymes?", "choices": ["cat", "cot", "hat"], "answer": 1,
                    "hint": ""},
    ], [choice("Which?", ("1", "2"), "B", 1, context="Look north.", subset="natural science"),
        choice("Which rhymes?", ("cat", "cot", "hat"), "B", image_id="")]),
    "screenspot.parquet": ("ScreenSpot", [
        {"file_name": "1.png", "bbox": [0.125, 0.25, 0.5, 0.75], "instruction": "close", "data_type": "icon",
         "data_source": "ios", "image": embedded(1)},
    ], [typed("close", "point", ("2, 4, 8, 12",), 1, subset="ios", subtype="icon")]),
    "screenspot_pro.tsv": ("ScreenSpot-Pro", [
        {"index": 0, "question": "close", "bbox": "[2, 4, 8, 12]", "ui_type": "icon", "group": "CAD",
         "image": encoded(1)},
    ], [typed("close", "point", ("2, 4, 8, 12",), 1, subset="CAD", image_size=(16, 16))]),
}
# fmt: on


def file_of(name):
    rows = LAYOUTS[name][1]
    return parquet_bytes(rows) if name.endswith(".parquet") else delimited(rows, "\t").encode()
