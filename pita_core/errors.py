"""The one exception whose message is meant for users."""


class PitaError(Exception):
    """A fault that a user can mend. The message gives the fault, its cause and the next step."""
