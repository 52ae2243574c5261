"""Renders the HTML templates that lie beside each feature. Users' text is always escaped."""

from functools import cache

import jinja2


def template(path: str) -> jinja2.Template:
    """By its path inside the package, such as `reports/page.html`."""
    return _environment().get_template(path)


def template_text(path: str) -> str:
    """The template's own source."""
    return _loader().get_source(_environment(), path)[0]


@cache
def _loader() -> jinja2.PackageLoader:
    return jinja2.PackageLoader("slip_control", ".")


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(loader=_loader(), autoescape=True)
