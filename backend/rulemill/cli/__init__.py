"""Commands: wiring and printing only."""
