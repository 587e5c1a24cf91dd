"""Fills a new database and serves the admin: python serve.py HOST:PORT"""

import os
import sys
from pathlib import Path

import django
from django.core.management import call_command

BOOKS = [
    ("Emma", "Jane Austen", 1815, False),
    ("Persuasion", "Jane Austen", 1817, True),
    ("Frankenstein", "Mary Shelley", 1818, False),
    ("Moby-Dick", "Herman Melville", 1851, True),
    ("Middlemarch", "George Eliot", 1871, False),
    ("Dracula", "Bram Stoker", 1897, False),
]


def fill() -> None:
    from django.contrib.auth.models import User
    from library.models import Author, Book

    User.objects.create_superuser("librarian", password="quiet-please")
    for title, name, year, on_loan in BOOKS:
        author, _ = Author.objects.get_or_create(name=name)
        Book.objects.create(title=title, author=author, year=year, on_loan=on_loan)


os.environ["DJANGO_SETTINGS_MODULE"] = "library.settings"
Path("db.sqlite3").unlink(missing_ok=True)
django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)
fill()
call_command("runserver", sys.argv[1], use_reloader=False)
