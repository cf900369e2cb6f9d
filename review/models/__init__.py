from review.models.token import Token

__all__ = ["Token"]
