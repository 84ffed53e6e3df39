"""Applying a user's edits to a chart."""

from derender.kinds.chart.editing.editor import ChartEditor

EDITOR = ChartEditor
