"""CVAT's `annotations.xml`: each `image` holds `tag` elements."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from tagging.engine.errors import CertoError
from tagging.engine.labels.label import Found, Label, one_of


def read(file: BinaryIO) -> Iterator[Found]:
    images = (element for _, element in iterparse(file) if element.tag == "image")
    try:
        for number, image in enumerate(images, 1):
            yield _label(f"image {number}", image)
            image.clear()
    except DefusedXmlException as error:
        raise CertoError("It declares XML entities, which CVAT never does.") from error
    except (ParseError, LookupError, ValueError) as error:
        raise CertoError(f"It is not valid XML: {error}.") from error


def _label(place: str, image: Element) -> Found:
    name, tags = image.get("name", ""), image.findall("tag")
    manual = [tag.get("label", "").strip() for tag in tags if tag.get("source") == "manual"]
    return one_of(place, name, manual) if manual else Label(place, name, "", automatic=bool(tags))
