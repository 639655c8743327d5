"""Real processes and servers for the tests and the benchmarks. Everything listens on 127.0.0.1 only."""
