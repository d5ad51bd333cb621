"""XML that every reader accepts."""

import re
from xml.etree.ElementTree import Element, tostring


def as_xml(root: Element) -> str:
    # XML has no way to write these characters, and ElementTree lets them through.
    body = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'
