"""A scripted builder, which adds a page of loans to the library: python builder.py BRIEFS

Its first round leaves out a colon, and later rounds put it in. Each brief is saved in BRIEFS.
"""

import sys
from pathlib import Path

IMPORTS = """from django.contrib import admin
from django.shortcuts import render
from django.urls import path
"""
SIGNATURE = "def loans(self, request)"
VIEW = f"""
    def get_urls(self):
        return [path("loans/", self.admin_site.admin_view(self.loans)), *super().get_urls()]

    {SIGNATURE}
        page = {{"title": "Books on loan", "books": Book.objects.filter(on_loan=True)}}
        return render(request, "admin/loans.html", self.admin_site.each_context(request) | page)
"""
TEMPLATES = {
    "library/book/change_list.html": """{% extends "admin/change_list.html" %}
{% block object-tools-items %}
<li><a href="loans/">Show loans</a></li>{{ block.super }}
{% endblock %}
""",
    "loans.html": """{% extends "admin/base_site.html" %}
{% block content %}
<ul id="loans">{% for book in books %}<li>{{ book }}</li>{% endfor %}</ul>
{% endblock %}
""",
}


def build(site: Path) -> None:
    admin = site / "library/admin.py"
    source = admin.read_text()
    if SIGNATURE in source:
        admin.write_text(source.replace(f"{SIGNATURE}\n", f"{SIGNATURE}:\n"))
        return
    admin.write_text(source.replace("from django.contrib import admin\n", IMPORTS) + VIEW)
    for name, text in TEMPLATES.items():
        template = site / "library/templates/admin" / name
        template.parent.mkdir(parents=True, exist_ok=True)
        template.write_text(text)


if __name__ == "__main__":
    briefs = Path(sys.argv[1])
    (briefs / f"{len(list(briefs.iterdir())) + 1}.md").write_bytes(sys.stdin.buffer.read())
    build(Path.cwd())
    print("Added the page of loans.")
