"""Fitting: each sort of mark that the network shows is fitted to the ink, in pixels."""
