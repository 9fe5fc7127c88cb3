"""Random library graphs, to hold ldwhy against the real loader."""
