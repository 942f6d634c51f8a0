"""Self-organising maps: their lattice, their training and their regions."""
