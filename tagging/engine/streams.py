"""From a stream that can only be read once to a file that decoders can move about in."""

from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, cast

from tagging.engine.decoding import MAX_BYTES

CHUNK = 1 << 20
HELD_IN_MEMORY = 4 << 20


def spooled(stream: IO[bytes]) -> BinaryIO:
    """Stops just past the limit on a file's size, so that what is too large is still seen to be."""
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(SpooledTemporaryFile(HELD_IN_MEMORY))
        while copy.tell() <= MAX_BYTES and (chunk := stream.read(CHUNK)):
            copy.write(chunk)
        on_failure.pop_all()
    copy.seek(0)
    return cast(BinaryIO, copy)
