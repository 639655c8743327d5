import io
import json

import pandas as pd
import pytest

from orienteer.errors import InputError
from orienteer.tables import read_knowledge

VARIABLES = ["smoking", "cancer", "âge"]
STATEMENTS = [{"from": "smoking", "to": "cancer", "probability": 0.8}, {"from": "âge", "to": "cancer"}]


def workbook(rows):
    file = io.BytesIO()
    pd.DataFrame(rows).to_excel(file, index=False, startrow=2, startcol=1)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"statements": STATEMENTS}).encode("utf-16"),
        json.dumps(STATEMENTS).encode(),
        workbook(STATEMENTS),
        "from,to,probability\nsmoking,cancer,0.8\nâge,cancer,\n".encode(),
        "from;to;probability\r\nsmoking;cancer;0,8\r\nâge;cancer\r\n".encode("cp1252"),
        'from,to,probability\nsmoking,cancer,"0,8"\nâge,cancer,\n'.encode("utf-8-sig"),
        "What we know\n\nCause\tEffect\tConfidence (%)\tNote\n"
        " Smoking \tCANCER\t80 %\tsure\n\t\t\nâge\tcancer".encode(),
    ],
    ids=["json", "list", "workbook", "csv", "european", "quoted comma", "typed by hand"],
)
def test_every_way_of_saving_gives_the_same_statements(content):
    assert read_knowledge(content, variables=VARIABLES) == {"statements": STATEMENTS}


def test_rows_can_name_an_expert_doubt_the_link_or_forbid_an_arc():
    assert read_knowledge(b"from,to,existence,expert,kind\na,b,70%,lab,\nc,a,,,Forbidden\n") == {
        "statements": [{"from": "a", "to": "b", "existence": 0.7, "expert": "lab"}],
        "forbidden": [{"from": "c", "to": "a"}],
    }


def test_a_tetrad_file_gives_tiers_bans_and_statements():
    text = b"/knowledge\naddtemporal\n\n2* c d\n1  a b\n\nforbiddirect\na c\n\nrequiredirect\nb d"
    assert read_knowledge(text) == {
        "tiers": [["a", "b"], ["c", "d"]],
        "forbidden": [{"from": "c", "to": "d"}, {"from": "d", "to": "c"}, {"from": "a", "to": "c"}],
        "statements": [{"from": "b", "to": "d"}],
    }


def test_rows_can_fix_variables_order_them_and_state_hidden_causes_and_lags():
    rows = (
        "from,to,probability,expert,kind,lag\nÂge,,,,fixed,\nâge; smoking,,90%,lab,Fixed,\n"
        "âge < smoking < cancer,,0.8,,order,\nâge,smoking; cancer,,,before,\n"
        "smoking,cancer,0.7,,hidden cause,\nsmoking,cancer,,,,2\ncancer,âge,55%,lab,forbidden,\n"
    )
    assert read_knowledge(rows.encode(), variables=VARIABLES) == {
        "fixed": ["âge", {"variables": ["âge", "smoking"], "probability": 0.9, "expert": "lab"}],
        "orders": [
            {"groups": [["âge"], ["smoking"], ["cancer"]], "probability": 0.8},
            {"groups": [["âge"], ["smoking", "cancer"]]},
        ],
        "statements": [
            {"from": "smoking", "to": "cancer", "probability": 0.7, "hidden_cause": True},
            {"from": "smoking", "to": "cancer", "lag": 2},
        ],
        "forbidden": [{"from": "cancer", "to": "âge", "probability": 0.55, "expert": "lab"}],
    }


@pytest.mark.parametrize(
    "text",
    [
        "addtemporal\n1- birth.year\n2 x*\n3 Y\nforbiddengroup\nX1 X2\nY\n\nrequiredirect\nbirth.year X1",
        "/knowledge comma\naddtemporal\n0- Birth year\n1 X1, X2\n2 y\n"
        'forbiddirect\nX*, y\nREQUIREDGROUP\n"Birth year"\nX1',
        "// by tabs\naddtemporal\n1-\tbirth.year\n2\tX1\tX2\n3\ty\nforbiddirect\nX*\ty\n"
        "requiredirect\nBirth year\tX1",
    ],
)
def test_tetrads_dashes_groups_wildcards_and_delimiters(text):
    assert read_knowledge(text.encode(), variables=["Birth year", "X1", "X2", "y"]) == {
        "tiers": [["Birth year"], ["X1", "X2"], ["y"]],
        "forbidden": [{"from": cause, "to": "y"} for cause in ("Birth year", "X1", "X2")],
        "statements": [{"from": "Birth year", "to": "X1"}],
    }


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"from,to\nsmokng,cancer\n", "Row 2: Unknown variable 'smokng'. Did you mean 'smoking'"),
        (b"from,to,probability\nsmoking,cancer,80\n", "Row 2: The probability '80' must be between 0 and 1"),
        (b"from,to,probability\nsmoking,cancer,high\n", "'high' must be between"),
        (b"from,to,probability\nsmoking,cancer,0,8\n", "Row 2 has more cells"),
        (b"from,to,probability,note\nsmoking,cancer,0,8\n", "Row 2"),
        (b"from,to,probabilty\nsmoking,cancer,0.8\n", "Did you mean 'probability'"),
        (b"from,to,weight\nsmoking,cancer,0.8\n", "Unknown column 'weight'"),
        (b"from,to\nsmoking,cancer,0.8\n", "Row 2 has more cells"),
        (b"from,to,\nsmoking,cancer,0.8\n", "Did you mean 'probability'"),
        (b"from,to\nsmoking,\n", "Row 2 needs both"),
        (b"smoking,cancer,0.8\n", "needs a header with 'from' and 'to'"),
        (b'{"statements": [\n{"from": }]}', "Line 2 is not valid JSON"),
        (b"/knowledge\nforbiddirect\na b c\n", "Line 3"),
        (workbook([{"from": "smoking", "to": "cancer", "probability": "#DIV/0!"}]), "#DIV/0!"),
        (b"addtemporal\n1 smoking\n2 z*", "Line 3 holds 'z.', which matches no column"),
        (b"forbiddengroup\nsmoking", "needs a line of effects"),
        (b"from,to,kind\nsmoking,cancer,fixed\n", "Row 2: A fixed variable"),
        (b"from,to,kind\nsmoking,,order\n", "Row 2: An order needs"),
        (b"from,to,lag\nsmoking,cancer,1.5\n", "whole number of steps"),
        (b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_knowledge(content, variables=VARIABLES)
