"""The one name for JSON, which belongs at the edges: requests, replies, files and the database."""

from typing import Any

Json = dict[str, Any]
