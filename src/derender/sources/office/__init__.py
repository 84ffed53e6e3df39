"""DOCX, PPTX and XLSX files."""
