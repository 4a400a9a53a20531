// A graph with nothing in it.
