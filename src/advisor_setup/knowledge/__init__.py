"""Loads what ships as data: the catalog, strings, pages and flows."""
