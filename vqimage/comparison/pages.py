"""Fills the templates of the HTML reports."""

import jinja2


def render(template: str, **values: object) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["percent"] = "{:.1%}".format
    page = templates.get_template(template).render(values)
    return page.encode(errors="replace")  # A file's name may hold bytes that are no text.
