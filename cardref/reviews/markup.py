"""HTML built from elements, never from strings, so that whatever people typed stays text."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, tostring

Child = Element | str | None


def tag(name: str, /, *children: Child | Iterable[Child], **attributes: object) -> Element:
    """`tag("p", "Hello", class_="muted", data_player="A")`. None is left out."""
    named = {
        key.rstrip("_").replace("_", "-"): str(value)
        for key, value in attributes.items()
        if value is not None
    }
    element = Element(name, named)
    for child in children:
        for each in [child] if child is None or isinstance(child, Element | str) else child:
            if isinstance(each, Element):
                element.append(each)
            elif each and len(element):
                element[-1].tail = (element[-1].tail or "") + each
            elif each:
                element.text = (element.text or "") + each
    return element


def html(element: Element) -> str:
    return tostring(element, encoding="unicode", method="html")
