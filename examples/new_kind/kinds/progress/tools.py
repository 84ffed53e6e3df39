"""Optional tools, which are offered to models and by the MCP server for figures of this kind."""

from derender.kinds.progress.kind import Progress

from derender.kinds.reasoning import PICTURE, Figures, OwnTool, Result
from derender.scene.base import Value


class Remaining(Value):
    picture: int = PICTURE


def remaining(figures: Figures, arguments: Remaining) -> Result:
    if not isinstance(bar := figures.structure(arguments.picture), Progress):
        raise ValueError("That picture was not read as a progress bar.")
    return Result(f"{bar.total - bar.value:g} remain.")


TOOLS = (OwnTool("remaining", "Say how much of a progress bar is still to do.", Remaining, remaining),)
