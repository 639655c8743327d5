"""The queue of webhooks, and the addresses that they may go to."""
