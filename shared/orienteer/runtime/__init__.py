"""What every process of the service needs: settings, logs, sandboxes and limits on concurrency."""
