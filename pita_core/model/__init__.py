"""Photos -> detection -> amounts -> metrics."""
