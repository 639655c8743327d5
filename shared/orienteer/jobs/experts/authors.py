"""Whose an answer is. A name tells experts apart, and only what an answer was sent with may change it."""

import hashlib
from dataclasses import dataclass
from typing import Self

from orienteer.store.records import Answer

CALLBACK = "callback"
"""A program that holds the question's address. It speaks for any expert whom it names."""
INVITED = "invited"
"""A link that the analyst made out to a name, which proves that name."""


@dataclass(frozen=True)
class Author:
    name: str | None = None
    holder: str = CALLBACK

    @classmethod
    def in_browser(cls, secret: str, name: str | None = None) -> Self:
        return cls(name, f"browser:{hashlib.sha256(secret.encode()).hexdigest()}")

    @property
    def key(self) -> str:
        """A question keeps one answer for each key. Case and spacing make no other expert."""
        return f"name:{' '.join(self.name.casefold().split())}" if self.name else self.holder

    def owns(self, answer: Answer) -> bool:
        if self.holder == INVITED:
            return answer.author == self.key
        return answer.holder == self.holder
