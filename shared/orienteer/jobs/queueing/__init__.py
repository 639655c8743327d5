"""How steps reach workers: the broker, whose turn it is, who is alive, and leases."""
