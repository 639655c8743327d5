"""Hidden common causes, looked for once the best DAG is known.

A DAG can only imitate a cause that is not in the table, and the imitation leaves traces. `links` and
`chances` read them for single links, `factors` finds groups of columns that one thing drives, and `marking`
changes the graph.
"""
