"""A label config as a tree of tags that know where they stand, so that an edit changes nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from rulemill.core.errors import InputError

MAX_CONFIG_BYTES = 2_000_000
MAX_DEPTH = 64


@dataclass(eq=False)
class Tag:
    kind: str
    """Lower case, like the keys of `attributes`: Label Studio's editor ignores the case of both."""
    attributes: dict[str, str]
    start: int
    parent: "Tag | None"
    closing: int = 0
    """Where the closing tag starts, or where `<Tag/>` ends. Like `start`, in UTF-8 bytes."""
    children: list["Tag"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute.lower(), "")

    def is_on(self, attribute: str) -> bool:
        return self.get(attribute).lower() == "true"

    def walk(self) -> Iterator["Tag"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> Iterator["Tag"]:
        tag: Tag | None = self
        while tag:
            yield tag
            tag = tag.parent


def parse(config: str) -> Tag:
    encoded = config.encode(errors="replace")
    if len(encoded) > MAX_CONFIG_BYTES:
        raise InputError(f"The label config is over the limit of {MAX_CONFIG_BYTES:,} bytes.")
    parser = expat.ParserCreate("utf-8")
    document = Tag("", {}, 0, None)
    open_tags = [document]

    def enter(name: str, attributes: dict[str, str]) -> None:
        if len(open_tags) > MAX_DEPTH:
            raise InputError(f"The label config nests tags more than {MAX_DEPTH} deep.")
        lowered = {key.lower(): value for key, value in attributes.items()}
        tag = Tag(name.lower(), lowered, parser.CurrentByteIndex, open_tags[-1])
        open_tags[-1].children.append(tag)
        open_tags.append(tag)

    def leave(_name: str) -> None:
        open_tags.pop().closing = parser.CurrentByteIndex

    def refuse_doctype(*_: object) -> None:
        raise InputError("The label config has a DOCTYPE, which could declare entities. Remove it.")

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(encoded, True)
    except expat.ExpatError as error:
        raise InputError(f"The label config is not valid XML: {error}.") from None
    return document.children[0]


def append_child(config: str, parent: Tag, child: str) -> str:
    """`config` with the XML `child` as the last in `parent`, indented like its siblings."""
    encoded = config.encode()
    head, tail = encoded[: parent.closing], encoded[parent.closing :]
    if not parent.children and head.endswith(b"/>"):
        name = head[parent.start + 1 :][: len(parent.kind)]
        return (head[:-2] + b">" + child.encode() + b"</" + name + b">" + tail).decode()
    content = head.rstrip()
    before_sibling = head[: parent.children[-1].start] if parent.children else b""
    indent = before_sibling[len(before_sibling.rstrip()) :]
    indented = child.encode().replace(b"\n", indent or b"\n")
    return (content + indent + indented + head[len(content) :] + tail).decode()
