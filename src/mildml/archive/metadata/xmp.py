"""XMP as a tree that can be read and edited. Names are matched by namespace, never by prefix."""

import copy
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TypeAlias

from lxml import etree

from mildml.archive.decoding import check_size, decode_text
from mildml.errors import UnreadableFile

MAX_XMP_BYTES = 32 << 20
MAX_KEYWORDS = 10_000

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpNote": "http://ns.adobe.com/xmp/note/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "darktable": "http://darktable.sf.net/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "mwg-kw": "http://www.metadataworkinggroup.com/schemas/keywords/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mildml": "urn:mildml:xmp:1/",
}

Element: TypeAlias = etree._Element
# A simple value may be written as an attribute or as an element.
Value: TypeAlias = Element | str | None


def tag(name: str) -> str:
    """Expand "dc:subject" to lxml's form. A name in that form already stays as it is."""
    prefix, _, local = name.partition(":")
    return name if name.startswith("{") else f"{{{NAMESPACES[prefix]}}}{local}"


DESCRIPTION = tag("rdf:Description")
PEOPLE = "Iptc4xmpExt:PersonInImage"
_WRITTEN = ("mwg-rs", "stArea", "stDim", "Iptc4xmpExt", "mildml")
_ARRAYS = (tag("rdf:Bag"), tag("rdf:Seq"), tag("rdf:Alt"))
_SYNTAX = (tag("rdf:"), tag("xml:"))
_ARRAY_TYPES = {
    **dict.fromkeys(("dc:title", "dc:description", "dc:rights", "exif:UserComment"), "rdf:Alt"),
    **dict.fromkeys(("dc:creator", "digiKam:TagsList"), "rdf:Seq"),
    "dc:subject": "rdf:Bag",
    "photoshop:SupplementalCategories": "rdf:Bag",
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xmp(data: bytes) -> Element:
    """The packet's rdf:RDF element. libxml2 refuses nesting deeper than 256."""
    check_size(len(data), MAX_XMP_BYTES)
    source = decode_text(data).strip("\0\ufeff \t\r\n")
    if not source:
        return new_xmp()
    if "<!DOCTYPE" in source:
        raise UnreadableFile("its XMP declares a document type, which may define entities")
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(source.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableFile(f"its XMP is damaged ({' '.join(error.msg.split())[:100]})") from None
    if (rdf := next(root.iter(tag("rdf:RDF")), None)) is not None:
        return rdf
    if root.tag != tag("x:xmpmeta"):
        raise UnreadableFile("it is not XMP")
    return append(root, "rdf:RDF")


def new_xmp() -> Element:
    return append(etree.Element(tag("x:xmpmeta"), nsmap={"x": NAMESPACES["x"]}), "rdf:RDF")


def serialize(rdf: Element) -> bytes:
    tree = rdf.getroottree()
    etree.indent(tree, " ")
    body: bytes = etree.tostring(tree, encoding="utf-8")
    if b"<?xpacket" not in body:
        start = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'.encode()
        body = start + body + b'\n<?xpacket end="w"?>'
    return body + b"\n"


def _holders(struct: Value) -> list[Element]:
    """A structure's fields are on its own element, or on rdf:Description elements inside it."""
    if struct is None or isinstance(struct, str):
        return []
    return [struct, *struct.iterchildren(DESCRIPTION)]


def fields(struct: Value) -> Iterator[tuple[str, Element | str]]:
    for holder in _holders(struct):
        for name, value in [*holder.items(), *((c.tag, c) for c in holder.iterchildren("*"))]:
            if name.startswith("{") and not name.startswith(_SYNTAX):
                yield name, value


def field(struct: Value, *path: str) -> Value:
    for name in map(tag, path):
        holders, struct = _holders(struct), None
        for holder in holders:
            if (struct := holder.get(name, next(holder.iterchildren(name), None))) is not None:
                break
    return struct


def first_with(packets: Iterable[Element], name: str) -> Element | None:
    return next((rdf for rdf in packets if field(rdf, name) is not None), None)


def items(array: Value) -> list[Element]:
    return [item for inner in _inner_arrays(array) for item in inner.iterchildren("*")]


def _inner_arrays(value: Value) -> list[Element]:
    return [] if value is None or isinstance(value, str) else list(value.iterchildren(*_ARRAYS))


def text(value: Value) -> str:
    """A simple value, or the default one of several languages."""
    if value is None or isinstance(value, str):
        return (value or "").strip()
    if not len(value):
        return str(value.text or value.get(tag("rdf:resource")) or "").strip()
    if (qualified := field(value, "rdf:value")) is not None:
        return text(qualified)
    choices = sorted(items(value), key=lambda item: item.get(tag("xml:lang")) != "x-default")
    return next(filter(None, map(text, choices)), "")


def texts(value: Value) -> list[str]:
    """An array's values. Some tools write a single value with no array around it."""
    if len(listed := items(value)) > MAX_KEYWORDS:
        raise UnreadableFile(f"it lists more than the limit of {MAX_KEYWORDS:,} keywords or people")
    return [entry for item in listed or [value] if (entry := text(item))]


def content(value: Element | str) -> str:
    """A value's words, the same whichever of XMP's forms it is written in."""
    if isinstance(value, str):
        return value.strip()
    words = [node.text or "" for node in value.iter("*")]
    for node in value.iter("*"):
        words += [word for name, word in node.items() if not name.startswith(_SYNTAX)]
    return " ".join(sorted(filter(None, map(str.strip, words))))


def contents(struct: Value) -> dict[str, str]:
    return {name: content(value) for name, value in fields(struct)}


def append(
    parent: Element, name: str, value: str | None = None, uses: Iterable[str] = ()
) -> Element:
    """Add an element, declaring its namespace and those of the names that it `uses` inside."""
    prefixes = [used.partition(":")[0] for used in (name, *uses)]
    declared = parent.nsmap.values()
    nsmap = {
        prefix: NAMESPACES[prefix] for prefix in prefixes if NAMESPACES[prefix] not in declared
    }
    element = etree.SubElement(parent, tag(name), nsmap=nsmap)
    element.text = value
    return element


def append_struct(parent: Element, name: str, values: dict[str, str]) -> Element:
    struct = append(parent, name, uses=values)
    struct.set(tag("rdf:parseType"), "Resource")
    for key, value in values.items():
        append(struct, key, value)
    return struct


def holder(struct: Element) -> Element:
    """The element to which a new field of the structure, or property of the packet, is added."""
    if (description := struct.find(DESCRIPTION)) is not None:
        return description
    if struct.tag == tag("rdf:RDF"):
        description = append(struct, "rdf:Description", uses=_WRITTEN)
        description.set(tag("rdf:about"), "")
        return description
    struct.set(tag("rdf:parseType"), "Resource")
    return struct


def array(struct: Element, name: str) -> Element:
    """The rdf:Bag or rdf:Seq of a field, made if need be."""
    value = field(struct, name)
    if inner := _inner_arrays(value):
        return inner[0]
    single = text(value)
    delete(struct, name)
    bag = append(append(holder(struct), name), _ARRAY_TYPES.get(name, "rdf:Bag"))
    if single:
        append(bag, "rdf:li", single)
    return bag


def append_property(rdf: Element, name: str, values: Sequence[str]) -> None:
    """Add text in the form that the property has in its schema."""
    if name not in _ARRAY_TYPES:
        append(holder(rdf), name, "; ".join(values))
    elif _ARRAY_TYPES[name] == "rdf:Alt":
        append(array(rdf, name), "rdf:li", "\n".join(values)).set(tag("xml:lang"), "x-default")
    else:
        entries = array(rdf, name)
        for value in values:
            append(entries, "rdf:li", value)


def remove_entries(struct: Element, name: str, unwanted: Collection[str]) -> None:
    """A list that is left empty goes too."""
    if unwanted:
        entries = array(struct, name)
        for item in list(entries.iterchildren("*")):
            if text(item) in unwanted:
                detach(item)
        if not len(entries):
            delete(struct, name)


def legal_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text).strip()


def delete(struct: Value, name: str) -> None:
    for parent in _holders(struct):
        parent.attrib.pop(tag(name), None)
        for child in parent.findall(tag(name)):
            parent.remove(child)


def detach(element: Element) -> None:
    (parent := element.getparent()).remove(element)
    if not len(parent):
        parent.text = None  # ExifTool takes the indentation left in an empty list for an entry


def append_copy(parent: Element, name: str, value: Element | str) -> None:
    if isinstance(value, str):
        prefixes = {prefix: uri for prefix, uri in NAMESPACES.items() if f"{{{uri}}}" in name}
        etree.SubElement(parent, name, nsmap=prefixes).text = value
    else:
        parent.append(copy.deepcopy(value))


def as_elements(rdf: Element) -> list[tuple[str, Element]]:
    """The packet's properties, as elements that keep their prefixes, which some tools rely on."""
    properties = []
    for description in _holders(rdf):
        for name, value in description.items():
            if name.startswith("{") and not name.startswith(_SYNTAX):
                own = {p: uri for p, uri in description.nsmap.items() if f"{{{uri}}}" in name}
                properties.append((name, etree.Element(name, nsmap=own)))
                properties[-1][1].text = value
    return properties + [(name, value) for name, value in fields(rdf) if not isinstance(value, str)]


def merge(packets: list[bytes]) -> Element:
    """One tree for a JPEG's main packet and its extension."""
    rdf, *rest = [parse_xmp(packet) for packet in packets] or [new_xmp()]
    for other in rest:
        rdf.extend(other)
    if rest:
        delete(rdf, "xmpNote:HasExtendedXMP")
    return rdf
