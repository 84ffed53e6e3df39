"""Diagrams as people draw them in draw.io, Excalidraw or a slide: icons, containers and strokes by hand."""
