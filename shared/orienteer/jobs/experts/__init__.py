"""Questions to experts, their answers, and the links that lead to them."""
