"""Writing pickles that no honest object would give."""


class Call:
    """Is pickled as a call: a function, its arguments, and perhaps a state for the result."""

    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced
