"""The server: its gate, the card and the two requests that the card makes."""
