"""DOCX and PPTX files."""
