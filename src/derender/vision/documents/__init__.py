"""What is particular to figures in documents: their own text and outlines, scans, screenshots and panels."""
