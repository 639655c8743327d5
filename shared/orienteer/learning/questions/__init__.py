"""What to ask an expert next."""

from orienteer.learning.questions.asking import KINDS, NOTHING, Asking, Kind, Question, worded

__all__ = ["KINDS", "NOTHING", "Asking", "Kind", "Question", "worded"]
