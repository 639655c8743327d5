"""The HTTP API: thin routes over `orienteer.jobs`."""
