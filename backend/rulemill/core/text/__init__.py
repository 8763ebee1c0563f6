"""From raw text to tokens, terms and vectors."""
