"""Small results to test with."""


def edge(source, mark, target, direction=None, hidden=0.0):
    """The marks are ->, -- and <->, or -2> for a lag of 2. `direction` and `hidden` are chances."""
    directed = mark not in ("--", "<->")
    confidence = {"existence": 1.0, "direction": float(direction or 0), "hidden": float(hidden)}
    return {
        "from": source,
        "to": target,
        "directed": directed,
        "hidden_cause": mark == "<->",
        "lag": int(mark.strip("<->") or 0),
        "oriented_by": "data" if directed else None,
        "confidence": None if direction is None else confidence,
    }


def graph(*edges, variables=()):
    """A result from edges such as ("a", "->", "b") and ("b", "--", "c")."""
    records = [edge(*parts) for parts in edges]
    named = {record[end] for record in records for end in ("from", "to")}
    return {"variables": sorted({*variables, *named}), "edges": records}


def parse(text, variables=()):
    """A result from text such as "a -> b, b -- c, c -> d 0.7"."""
    return graph(*(parts.split() for parts in text.split(",") if parts), variables=variables)
