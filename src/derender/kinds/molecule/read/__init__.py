"""From the maps of the network to atoms, bonds, arrows and notes."""
