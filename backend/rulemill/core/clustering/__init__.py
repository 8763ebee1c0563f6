"""Themes and keyword bags (Christen et al.)."""
