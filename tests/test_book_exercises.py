"""What a check tells a student."""

import numpy as np
import pytest
import torch

from faultcl_lib.publish.exercises import RIGHT, UNANSWERED, WRONG, check, expect

CHECK = """
@check("answer")
def _():
    expect(answer(3) if callable(answer) else answer, wanted, "A hint.")
"""


@pytest.mark.parametrize(
    ("answer", "wanted", "verdict"),
    [
        ("", 777, UNANSWERED),
        ("answer = None", 777, UNANSWERED),
        ("answer = {'a': {}, 'b': None}", 777, UNANSWERED),
        ("def answer(x): ...", 777, UNANSWERED),
        ("def answer(x):\n    'What to do.'\n    pass", 777, UNANSWERED),
        ("def answer(x): return 0", 777, f"{WRONG}. A hint."),
        ("def answer(x): x + 1", 777, f"{WRONG}. That gives None"),
        ("def answer(x): return x / 0", 777, f"{WRONG}. Trying your answer gave ZeroDivision"),
        ("answer = 0", np.zeros(3), WRONG),
        ("answer = float('nan')", 777, WRONG),
        ("answer = '777'", 777, WRONG),
        ("answer = {1: 777}", {1: 777, 2: 777}, WRONG),
        ("answer = 0", 0, RIGHT),
        ("answer = 777.0000001", 777, RIGHT),
        ("answer = {1: ['a', 'b']}", {1: ("a", "b")}, RIGHT),
        ("def answer(n): return [1] * n", torch.ones(3, requires_grad=True), RIGHT),
    ],
)
def test_a_check_gives_one_verdict_and_never_the_answer(answer, wanted, verdict, capsys):
    exec(answer + CHECK, {"check": check, "expect": expect, "wanted": wanted})
    said = capsys.readouterr().out
    assert said.startswith(verdict)
    assert "777" not in said
