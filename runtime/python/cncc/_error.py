class Error(Exception):
    """A fault in a graph, in its arguments or in its run, with the text that the command line would print."""

    __module__ = "cncc"
