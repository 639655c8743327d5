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
        (b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_knowledge(content, variables=VARIABLES)
