"""Seeded pictures with their truth: a package for each kind, and what those share."""
