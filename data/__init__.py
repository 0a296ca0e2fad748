"""The book's own tables, installed with the package."""
