"""The requirements, their traces and their results as ReqIF 1.2."""

import hashlib
import re
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from datetime import UTC, datetime

from slip_control import __version__
from slip_control.studies.requirements.catalogue import NOT_IN_XML, SECTIONS
from slip_control.studies.requirements.verdicts import Finding

_NAMESPACE = "http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"
_OURS = ("Method", "Threshold", "Objective", "Verdict", "As counted", "Evidence")
_ATTRIBUTES = ("ReqIF.ForeignID", "ReqIF.Name", "ReqIF.Text", *_OURS)


def reqif_text(findings: Sequence[Finding], comment: str) -> str:
    """A specification for each section.

    An identifier depends only on the entry's id, so a later import updates an earlier one.
    """
    writer = _Writer()
    root = ET.Element("REQ-IF", xmlns=_NAMESPACE)
    header = _nest(root, "THE-HEADER", "REQ-IF-HEADER")
    header.set("IDENTIFIER", _identifier("header", writer.now))
    for tag, text in (
        ("COMMENT", comment),
        ("CREATION-TIME", writer.now),
        ("REQ-IF-TOOL-ID", f"slip_control {__version__}"),
        ("REQ-IF-VERSION", "1.0"),  # The schema of ReqIF 1.2 still fixes this.
        ("SOURCE-TOOL-ID", f"slip_control {__version__}"),
        ("TITLE", "slip_control requirements"),
    ):
        _nest(header, tag).text = text
    content = _nest(root, "CORE-CONTENT", "REQ-IF-CONTENT")
    writer.types(content)
    writer.objects(_nest(content, "SPEC-OBJECTS"), findings)
    writer.relations(_nest(content, "SPEC-RELATIONS"), findings)
    writer.specifications(_nest(content, "SPECIFICATIONS"), findings)
    ET.indent(root)
    body = ET.tostring(root, encoding="unicode").split("\n")
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', *body]
    return "".join(NOT_IN_XML.sub(" ", line) + "\n" for line in lines)


class _Writer:
    def __init__(self) -> None:
        self.now = datetime.now(UTC).isoformat(timespec="seconds")

    def types(self, content: ET.Element) -> None:
        text = self._add(_nest(content, "DATATYPES"), "DATATYPE-DEFINITION-STRING", "Text")
        text.set("MAX-LENGTH", "1000000")
        types = _nest(content, "SPEC-TYPES")
        attributes = _nest(self._add(types, "SPEC-OBJECT-TYPE", "Requirement"), "SPEC-ATTRIBUTES")
        for name in _ATTRIBUTES:
            definition = self._add(attributes, "ATTRIBUTE-DEFINITION-STRING", name)
            _refer(definition, "TYPE", "DATATYPE-DEFINITION-STRING", "Text")
        self._add(types, "SPEC-RELATION-TYPE", "Derived from")
        self._add(types, "SPECIFICATION-TYPE", "Section")

    def objects(self, parent: ET.Element, findings: Sequence[Finding]) -> None:
        for finding in findings:
            entry = finding.requirement
            element = self._add(parent, "SPEC-OBJECT", entry.id)
            values = _nest(element, "VALUES")
            ours = (getattr(finding, name.lower().replace(" ", "_")) for name in _OURS)
            texts = entry.id, entry.title, entry.text or entry.title, *ours
            for name, text in zip(_ATTRIBUTES, texts, strict=True):
                if text:
                    value = ET.SubElement(values, "ATTRIBUTE-VALUE-STRING", {"THE-VALUE": text})
                    _refer(value, "DEFINITION", "ATTRIBUTE-DEFINITION-STRING", name)
            _refer(element, "TYPE", "SPEC-OBJECT-TYPE", "Requirement")

    def relations(self, parent: ET.Element, findings: Sequence[Finding]) -> None:
        for entry in (finding.requirement for finding in findings):
            for need in entry.traces:
                relation = self._add(parent, "SPEC-RELATION", f"{entry.id} → {need}")
                _refer(relation, "SOURCE", "SPEC-OBJECT", entry.id)
                _refer(relation, "TARGET", "SPEC-OBJECT", need)
                _refer(relation, "TYPE", "SPEC-RELATION-TYPE", "Derived from")

    def specifications(self, parent: ET.Element, findings: Sequence[Finding]) -> None:
        for section, heading in SECTIONS.items():
            if ids := [
                one.requirement.id for one in findings if one.requirement.section == section
            ]:
                specification = self._add(parent, "SPECIFICATION", heading)
                _refer(specification, "TYPE", "SPECIFICATION-TYPE", "Section")
                children = _nest(specification, "CHILDREN")
                for name in ids:
                    node = self._add(children, "SPEC-HIERARCHY", name)
                    _refer(node, "OBJECT", "SPEC-OBJECT", name)

    def _add(self, parent: ET.Element, tag: str, name: str) -> ET.Element:
        fields = {"IDENTIFIER": _identifier(tag, name), "LAST-CHANGE": self.now, "LONG-NAME": name}
        return ET.SubElement(parent, tag, fields)


def _identifier(kind: str, name: str) -> str:
    """An XML name, whatever the user's id holds."""
    digest = hashlib.sha256(f"{kind} {name}".encode()).hexdigest()[:16]
    return f"slip_control-{re.sub(r'[^A-Za-z0-9.]+', '_', name)[:40]}-{digest}"


def _nest(parent: ET.Element, *tags: str) -> ET.Element:
    for tag in tags:
        parent = ET.SubElement(parent, tag)
    return parent


def _refer(parent: ET.Element, role: str, kind: str, name: str) -> None:
    _nest(parent, role, f"{kind}-REF").text = _identifier(kind, name)
