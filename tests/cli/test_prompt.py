import click
import pytest
from click.testing import CliRunner

from orienteer.cli import prompt


def answer_to(kind, keys, variables="abcd"):
    given = []
    command = click.command()(lambda: given.append(prompt.ask(variables, "?", "", {}, kind, undoable=True)))
    CliRunner().invoke(command, input=keys, catch_exceptions=False)
    return given[0]


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [
        ("fixed", "1, 3\n\n", {"fixed": ["a", "c"], "probability": 0.9}),
        ("fixed", "9\nx\n0\n80\n", {"fixed": [], "probability": 0.8}),
        ("order", "3 1 = 4\n\n", {"groups": [["c"], ["a", "d"]]}),
        ("order", "1\n1 1\n2=\n2,1\n\n", {"groups": [["b"], ["a"]]}),
        ("order", "?\n", {"answer": "unknown", "kind": "order"}),
    ],
)
def test_numbers_become_an_answer_and_slips_are_asked_again(kind, keys, expected):
    assert answer_to(kind, keys).items() >= expected.items()


def test_a_pair_can_be_put_down_to_a_hidden_cause():
    assert answer_to("pair", "5\n\n", "ab")["answer"] == "hidden_cause"


def test_stopping_and_undoing():
    assert answer_to("fixed", "Q\n") is None
    assert answer_to("order", "u\n") is prompt.UNDO
