"""What to ask an expert next."""

from orienteer.learning.questions.asking import KINDS, NOTHING, Asking, Kind, Question, pair_question

__all__ = ["KINDS", "NOTHING", "Asking", "Kind", "Question", "pair_question"]
