from review.models.claim import Claim, Skip
from review.models.identity import Identity
from review.models.links import Invitation, PasswordReset
from review.models.token import Token

__all__ = ["Claim", "Identity", "Invitation", "PasswordReset", "Skip", "Token"]
