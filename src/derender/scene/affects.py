"""What each problem puts in doubt, by its code. Readings of 0.1.0 say only the code, and get the rest from here."""

from __future__ import annotations

from typing import Literal

Affects = Literal["values", "names", "coverage"]

_NAMES = """
    alike_series doubtful_label doubtful_pairs doubtful_text missing_labels model_word repeated_label repeated_name
    unnamed_series unplaced_text wrong_label wrong_name wrong_text
"""
_COVERAGE = """
    animation bad_array bad_hint covered crashed damaged empty encrypted entities folder hidden hidden_ink
    internal_error linked_picture logo metafile missing model_failed native_chart no_diagram no_figures
    not_a_picture omitted_text out_of_memory photograph inset several_plots time_limit too_large too_much_text
    unexplained_ink unknown_chart unpaired_mark unplaced_label unread_dots unread_error_bar unread_grid
    unread_text unreadable unsupported unsupported_draft unused_draft unused_hint unused_legend unused_text
"""
_SORTS: tuple[tuple[Affects, str], ...] = ("names", _NAMES), ("coverage", _COVERAGE)
_BY_CODE = {code: affects for affects, codes in _SORTS for code in codes.split()}


def usual_effect(code: str) -> Affects:
    """A problem that is not known to be harmless to the values puts them in doubt."""
    return _BY_CODE.get(code, "values")
