from xml.etree.ElementTree import fromstring

import pytest

from orienteer.errors import InputError
from orienteer.partitions import genji_mon_svg, hasse_svg


def nodes(svg):
    return {group.findtext("{*}text"): group for group in fromstring(svg).iterfind("{*}g")}


def lightness(group):
    return int(group.find("{*}rect").get("fill")[1:], 16)


def test_the_hasse_diagram_has_every_partition_and_covering():
    svg = hasse_svg(4)
    assert len(nodes(svg)) == 15
    assert len(fromstring(svg).findall("{*}line")) == 31


def test_nearer_and_likelier_partitions_are_darker():
    by_distance, by_prior = nodes(hasse_svg("1|234")), nodes(hasse_svg("1|234", psi=1))
    for drawn, falling in (
        (by_distance, ["1|234", "1|2|34", "1234", "12|34"]),
        (by_prior, ["1|234", "12|34"]),
    ):
        shades = [lightness(drawn[name]) for name in falling]
        assert shades == sorted(set(shades))
    assert by_prior["1|234"].findall("{*}text")[1].text == "0.21"


def test_all_52_genji_mon_differ():
    symbols = nodes(genji_mon_svg(5)).values()
    assert len({frozenset(str(rect.attrib) for rect in group.iterfind("{*}rect")) for group in symbols}) == 52


def test_item_names_stay_text():
    picture = fromstring(hasse_svg([["<script>"], ["a&b\0"]]))
    assert "1 = <script>, 2 = a&b" in picture.itertext()


@pytest.mark.parametrize(
    "draw", [lambda: hasse_svg(6), lambda: genji_mon_svg(7), lambda: genji_mon_svg([range(13)])]
)
def test_pictures_too_large_to_read_are_refused(draw):
    with pytest.raises(InputError, match="at most"):
        draw()
