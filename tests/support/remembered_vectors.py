"""Many tests embed the same sample papers, and the real model need work their vectors out only once."""

from functools import cache


def remember_vectors(model):
    """Only the very same call is answered from memory, since a vector varies a little with its batch and precision."""
    import torch

    encode = model.encode

    @cache
    def remembered(texts, is_at_quick_precision, **options):
        return encode(list(texts), **options)

    model.encode = lambda texts, **options: remembered(tuple(texts), torch.is_autocast_enabled("cpu"), **options).copy()
