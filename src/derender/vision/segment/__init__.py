"""Segmentation: a page or a compound figure to its panels, before any reader runs."""
