"""A token names its project, so no endpoint takes one."""

from django.http import HttpRequest
from ninja.errors import HttpError
from ninja.security import HttpBearer

from review.models import Token


class ApiRequest(HttpRequest):
    """What an endpoint receives. Look every object up through `auth.project`."""

    auth: Token


class ProjectToken(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = Token.objects.use(token.strip())
        if found and request.method != "GET" and not found.can_write:
            raise HttpError(403, "This token is read-only.")
        return found
