"""Elements that are missed, visited twice or overrun."""
