import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seedui.items.presentation import present
from seedui.scoring import expressions, score, scorer_of, settles
from tests.support import typed_item


@pytest.mark.parametrize(
    ("key", "right", "wrong", "ungraded"),
    [
        (
            r"$2\sqrt{2}$",
            [r"\sqrt8", "2*sqrt(2)", "2√2", "2^(3/2)", "2**1.5", r"x = \frac{4}{\sqrt 2}", r"2\sqrt{2} cm^2"],
            ["2", r"2\sqrt{3}", "4.5"],
            ["2.83", "unknown", r"2\sqrt{2} or 3", r"\frac{2}{"],
        ),
        (r"\frac{\pi}{2}", ["pi/2", "π/2", r"0.5\pi", r"\dfrac{\pi}{2} \approx 1.57"], ["2", "pi"], ["1.57"]),
        (r"\frac{5}{8}", ["5/8", "0.625", r"\frac58"], ["5", "8/5"], ["0.63"]),
        (r"3\frac{1}{2}", ["3.5", "3 1/2", "7/2"], ["3", "1.5"], []),
        ("x^2 - 1", ["(x-1)(x+1)", "x**2-1", "y = x²-1"], [], ["x^2+1", "y^2-1", "x^{2-1}"]),
        ("y = 2x + 1", ["1+2x", "2x+1 = y"], [], ["z = 2x+1"]),
        (r"\sqrt{x^2}", ["|x|"], [], ["x"]),
        ("(3,-4)", ["$(3, -4)$", "(6/2, -4)"], [], ["(-4, 3)", "3"]),
        (r"\( k_z \)", ["k_z", "$k_{z}$", "kz"], [], ["k_x"]),
        (r"\frac{90}{23}^{\circ}", ["90/23", "90/23 degrees"], ["90"], []),
        ("2^{70}", ["4^35"], ["2^70 + 1"], []),
    ],
)
def test_an_expression_is_right_wrong_or_ungraded(key, right, wrong, ungraded):
    item = typed_item("math", key)
    assert {each: (score(item, each), settles(item, each)) for each in (key, *right, *wrong, *ungraded)} == {
        **dict.fromkeys((key, *right), (1, True)),
        **dict.fromkeys(wrong, (0, True)),
        **dict.fromkeys(ungraded, (0, False)),
    }


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        (r"Half of it is $\boxed{\frac{\pi}{2}}$ radians.", r"\frac{\pi}{2}"),
        ("ANSWER: $\\sqrt{7}$", r"\sqrt{7}"),
        (r"The legs are 1 and 2. So the side is \(\sqrt{5}\) in length.", r"\sqrt{5}"),
        ("The length of the side is 2√3 inches.", "2√3"),
        (r"So the roots are $x = 1$ and $x = 2$.", None),
        (r"The roots are \boxed{1} and \boxed{2}.", "1 and 2"),
        ("Sorry, I cannot see the $x$ axis.", None),
    ],
)
def test_the_expression_that_a_reply_commits_to_is_read(reply, answer):
    item = typed_item("math", "1")
    assert scorer_of(item).read(present(item), reply) == answer


def test_a_person_may_type_a_point_with_its_comma():
    item = typed_item("math", "(3, 4)")
    assert score(item, scorer_of(item).parse(present(item), "(3,4)")) == 1


def test_what_takes_too_long_is_ungraded_in_any_thread_and_the_next_answer_is_scored(monkeypatch):
    item, endless = typed_item("math", r"\sqrt{12}"), r"\lfloor 9^{9^{9^{9^9}}} \rfloor"
    assert score(item, r"\sqrt{12} + 0") == 1
    with ThreadPoolExecutor() as pool, monkeypatch.context() as patched:
        patched.setattr(expressions, "MOST_SECONDS", 0.3)
        assert pool.submit(score, item, endless).result() == 0
    assert not settles(item, endless)
    assert score(item, r"2\sqrt{3}") == 1


def test_the_library_is_never_loaded_in_the_apps_own_process():
    program = (
        "import sys; from seedui.scoring.expressions import value_of\n"
        "print(value_of('sqrt(16)').number, 'sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["4", "False"]
