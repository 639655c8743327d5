"""A regular package, so that a library which installs a `tests` of its own cannot hide it."""
