"""What the API and the pages share: access, limits, problems and telemetry."""
