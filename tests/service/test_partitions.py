"""The stateless routes about partitions."""

from xml.etree.ElementTree import fromstring

import pytest

from orienteer.partitions import partition
from tests.support.service import checked


@pytest.fixture
def ask(service):
    return lambda path, **body: checked(service.post(f"/v1/partitions/{path}", json=body))


def test_distances_in_every_notation(ask):
    assert ask("distance", a="1|234", b=[0, 0, 0, 0]) == {"distance": pytest.approx(0.811278124)}
    assert ask("distance", a=[["a", "b"], ["c", "d"]], b="ac|bd", metric="rank") == {"distance": 2}
    assert ask("distances", base="1|234", others=["1|2|34", [[1, 2, 3, 4]]], metric="binder") == {
        "distances": [2, 3]
    }
    assert ask("matrix", partitions=["12", "1|2"]) == {"distances": [[0, 1], [1, 0]]}


def test_a_large_pair_is_measured_too(ask):
    assert ask("distance", a=[0, 1] * 50_000, b=["x"] * 100_000) == {"distance": pytest.approx(1)}


def test_meet_join_order_and_covering(ask):
    assert ask("lattice", a="1|234", b="3|124") == {
        "meet": [[1], [2, 4], [3]],
        "join": [[1, 2, 3, 4]],
        "order": "incomparable",
        "covering": False,
    }
    finer = ask("lattice", a="1|234", b="1234")
    assert (finer["order"], finer["covering"]) == ("finer", True)


def test_counts_keep_every_digit(service):
    assert service.fetch("/v1/partitions/counts", n=4) == {
        "bell": "15",
        "stirling": ["0", "1", "7", "6", "1"],
    }
    assert service.fetch("/v1/partitions/counts", n=25)["bell"] == "4638590332229999353"


def test_pages_of_the_enumeration_hold_each_partition_once(service):
    found, offset = [], 0
    while offset is not None:
        page = service.fetch("/v1/partitions/enumeration", n=5, offset=offset, limit=20)
        found, offset = found + page["items"], page["next"]
    assert len(found) == len(set(map(partition, found))) == page["total"] == 52


def test_shells_and_their_members(ask):
    assert [shell["size"] for shell in ask("neighbourhoods", base="1|234", metric="rank")["items"]] == [
        1,
        4,
        7,
        3,
    ]
    assert ask("neighbourhoods/members", base="a|bcd", shell=2) == {
        "total": 1,
        "items": [[list("abcd")]],
        "next": None,
    }
    assert ask("neighbourhoods/members", base="1|234", shell=3, limit=3)["next"] == 3


def test_a_small_prior_is_exact(ask):
    prior = {"base": "1|234", "baseline": {"name": "pitman_yor", "discount": 0.5}}
    at_base = ask("prior/probability", **prior, psi=3, partition=[5, 6, 6, 6])
    assert (at_base["exact"], at_base["probability"]) == (True, pytest.approx(0.514694, abs=1e-6))
    assert ask("prior/distribution", **prior, psi=3)["mean"] == pytest.approx(0.429273, abs=1e-6)
    assert ask("prior/psi", **prior, within=0, probability=0.514694)["psi"] == pytest.approx(3, abs=1e-4)
    assert ask("prior/draws", **prior, psi=1000, count=2) == {
        "exact": True,
        "items": [[[1], [2, 3, 4]]] * 2,
        "distances": [0, 0],
    }


def test_a_large_prior_is_sampled_and_its_draws_keep_the_statement(ask):
    base = [0, 1, 2] * 10
    solved = ask("prior/psi", base=base, within=0.5, probability=0.8)
    drawn = ask("prior/draws", base=base, psi=solved["psi"], count=400)
    assert not solved["exact"]
    assert not drawn["exact"]
    assert 0 < solved["standard_error"] < 0.05 * solved["psi"]
    assert sum(away <= 0.5 for away in drawn["distances"]) / 400 == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize(
    ("picture", "body", "shown"),
    [
        ("hasse", {"base": "1|234", "psi": 1}, 15),
        ("hasse", {"n": 3}, 5),
        ("genji-mon", {"n": 5}, 52),
        ("genji-mon", {"partitions": ["13|24"]}, 1),
    ],
)
def test_pictures_are_svg(service, picture, body, shown):
    response = service.post(f"/v1/partitions/pictures/{picture}", json=body)
    assert response.headers["Content-Type"].startswith("image/svg+xml")
    assert len(fromstring(response.content).findall("{*}g")) == shown


@pytest.mark.parametrize(
    ("path", "body", "field", "cause"),
    [
        ("distance", {"a": [[1, 2], [2, 3]], "b": "123"}, "a", "overlap"),
        ("distance", {"a": "12", "b": "13"}, "b", "different items"),
        ("distance", {"a": [1, None], "b": "12"}, "a", "only labels"),
        ("distance", {"a": "12", "b": "12", "metric": "rand"}, "metric", "vi, rank, binder"),
        ("distances", {"base": "12", "others": ["12", "1"]}, "others[1]", "lacks '2'"),
        ("matrix", {"partitions": ["1"] * 1001}, "partitions", "1000"),
        ("neighbourhoods", {"base": [0] * 13}, "base", "limit is 12 items"),
        ("neighbourhoods/members", {"base": "12", "shell": 2}, "shell", "0 to 1"),
        ("prior/draws", {"base": [0] * 13, "psi": 1, "method": "exact"}, "base", "method 'sampled'"),
        ("prior/draws", {"base": [0] * 100_000, "psi": 1}, "base", "at most 500"),
        ("prior/draws", {"base": "12", "psi": -1}, "psi", "greater than"),
        (
            "prior/draws",
            {"base": "12", "psi": 1, "baseline": {"concentration": 0}},
            "baseline.concentration",
            "above 0",
        ),
        ("pictures/hasse", {"base": "123456"}, "base", "at most 5"),
        ("pictures/genji-mon", {}, "partitions", "Give either"),
    ],
)
def test_bad_requests_are_refused_by_name(service, path, body, field, cause):
    response = service.post(f"/v1/partitions/{path}", json=body)
    assert response.status_code == 422
    assert response.json()["errors"][0]["field"] == field
    assert cause in response.json()["detail"]


def test_too_large_an_enumeration_names_the_limit_and_the_alternative(service):
    problem = service.get("/v1/partitions/enumeration?n=40").json()
    assert problem["status"] == 422
    assert "limit is 12 items" in problem["detail"]
    assert "draws" in problem["detail"]
