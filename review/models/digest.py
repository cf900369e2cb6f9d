import hashlib


def digest_of(secret: str) -> str:
    """What is stored of a token or a link. A fast hash is enough, since the secret is random and long."""
    return hashlib.sha256(secret.encode()).hexdigest()
