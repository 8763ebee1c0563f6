"""Gapped patterns (König & Brill)."""
