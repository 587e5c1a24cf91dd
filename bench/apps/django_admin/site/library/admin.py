"""How the admin shows books and authors."""

from django.contrib import admin

from .models import Author, Book

admin.site.register(Author)


@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    list_display = ("title", "author", "year", "on_loan")
    list_filter = ("on_loan",)
    search_fields = ("title", "author__name")
    ordering = ("title",)
