"""From reference papers to a new method, step by step."""
