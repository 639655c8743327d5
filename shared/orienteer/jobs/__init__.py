"""Datasets, jobs, questions and webhooks as stored: what the API, the pages and the workers share."""
