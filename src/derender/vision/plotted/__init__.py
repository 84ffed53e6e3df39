"""Seeing what plotting programs draw: rules and ticks, inks on one background, repeated markers and long curves."""
