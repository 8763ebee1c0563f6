"""What to ask people next, and what to make of their answers."""
