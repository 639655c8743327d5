"""Small results to test with."""


def graph(*edges, variables=()):
    """A result from edges such as ("a", "->", "b") and ("b", "--", "c")."""
    return {
        "variables": sorted({*variables, *(name for a, _, b in edges for name in (a, b))}),
        "edges": [
            {"from": a, "to": b, "directed": mark == "->", "oriented_by": "data" if mark == "->" else None}
            for a, mark, b in edges
        ],
    }


def parse(text, variables=()):
    """A result from text such as "a -> b, b -- c"."""
    return graph(*(edge.split() for edge in text.split(",")), variables=variables)
