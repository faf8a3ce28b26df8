"""Why one account got its answer: records first, then words, a terminal view and a picture."""
