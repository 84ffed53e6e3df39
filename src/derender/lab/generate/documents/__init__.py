"""PDFs of known charts among prose, by real producers."""
