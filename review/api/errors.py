"""Every refusal is `{"detail": ONE SENTENCE}`."""

import logging

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.http.multipartparser import MultiPartParserError
from ninja.errors import AuthenticationError, HttpError, ValidationError

from tagging.engine.errors import CertoError
from tagging.human_tags import AlreadyTagged
from tagging.outages import name_outage

logger = logging.getLogger(__name__)


def refusal(status: int, sentence: str) -> JsonResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return JsonResponse({"detail": sentence}, status=status, headers=headers)


def explain(request: HttpRequest, error: Exception | type[Exception]) -> JsonResponse:
    match error:
        case AuthenticationError():
            return refusal(401, "Send a token of the project, as “Authorization: Bearer TOKEN”.")
        case HttpError():
            return refusal(error.status_code, f"{error.message.rstrip('.')}.")
        case Http404():
            return refusal(404, str(error))
        case ValidationError():
            first = error.errors[0]
            return refusal(422, f"“{first['loc'][-1]}” is wrong: {first['msg']}.")
        case AlreadyTagged():
            return refusal(409, str(error))
        case CertoError():
            return refusal(422, str(error))
        case RequestDataTooBig():
            return refusal(413, "The request is too large; send a photo as the file of a multipart form.")
        case MultiPartParserError() | SuspiciousOperation():
            return refusal(400, "The request is not a form that Certo can read.")
        case Exception() if outage := name_outage(error):
            logger.error("%s failed: %s", request.path, error)
            return refusal(503, outage)
    raise error


# Ninja picks the handler of the nearest class, and has its own for the last three.
EXPLAINED = (Exception, Http404, HttpError, ValidationError)
