"""Where weights come from, how they become graphs, and where they run."""
