"""The method of Gonzales, Journe and Mabrouk (2022), "A hybrid algorithm for learning causal networks using
uncertain experts' knowledge".

Algorithm 1 is in `skeleton`, 2 in `colliders`, 3 in `conversion`, the greedy step in `reversals`, and
Algorithm 4 in `interaction`.
"""
