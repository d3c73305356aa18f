"""What each peer does in a case. A library is imported only in the process that times it."""
