"""Prompts and pages, kept as Jinja templates beside the code that fills them."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, name: str, /, **values: object) -> str:
    """Fill `templates/<name>` of a package. A missing value is an error; HTML is escaped."""
    return _environment(package).get_template(name).render(values)


@cache
def _environment(package: str) -> "Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
