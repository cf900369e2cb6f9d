"""Certo at 1,000, 67,000 and 670,000 photos. The embeddings are perturbed, so no accuracy follows from it."""
