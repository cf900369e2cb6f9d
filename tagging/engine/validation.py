"""What the files that people write by hand, a recipe and a connector's config, have in common."""

from typing import Annotated

from pydantic import StringConstraints, ValidationError

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, pattern=r"^[^\x00]*$")]

PLAINER_REASONS = {
    "extra_forbidden": "Certo has no such key",
    "missing": "It is missing",
    "model_type": "Input should be an object",
    "string_pattern_mismatch": "Text cannot hold a NUL character",
}


def explain(error: ValidationError, what: str) -> str:
    # A misspelt key is also a missing one, and the misspelling is the better thing to name.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = ".".join(map(str, first["loc"])) or "its top level"
    reason = PLAINER_REASONS.get(first["type"], first["msg"].removeprefix("Value error, "))
    return f"The {what} is wrong at {place}: {reason}."
