"""The verdict on a chart, from its saved structure and the untouched picture. Nothing here imports a reader.

The witnesses are the pixels, the layout network's maps and the recogniser's lines, none of which knows the structure.
"""
