"""What the networks tell apart, in the order of their outputs. A change here needs them trained again."""

# Each is a map at the picture's resolution. Lines run on through dashes, labels and marks.
MAPS = ("node", "edge", "text", "frame", "round_frame", "dashed_frame", "lifeline")
# At half of it, along edges: the mark on the near end, then whether the line is dashed, and its direction as x and y.
MARKS = (
    "none", "arrow", "open_arrow", "triangle", "diamond", "filled_diamond", "circle", "dot", "circle_plus", "cross",
    "one", "zero_or_one", "one_or_many", "zero_or_many",
)  # fmt: skip
POINTED = ("arrow", "open_arrow", "triangle")
# At a quarter of it, in nodes and texts.
SHAPES = (
    "rectangle", "rounded", "stadium", "ellipse", "circle", "double_circle", "thick_circle", "diamond",
    "parallelogram", "trapezoid", "hexagon", "cylinder", "page", "subroutine", "text", "dot", "bullseye", "table",
    "bracket", "actor", "icon",
)  # fmt: skip
SYMBOLS = ("none", "cross", "plus", "ring", "envelope", "clock", "pentagon", "bolt", "triangle", "rewind", "other")
ROLES = ("node", "caption", "edge", "group", "other")
TURNS = ("level", "up", "down", "slanted")
COARSE = (SHAPES, SYMBOLS, ROLES, TURNS)

BAND_EM = 0.5  # the map of text is a band of this height on each baseline
RIM_PX = 1.5  # the map of nodes leaves out a rim this wide, which parts nodes that touch
THUMBNAIL_SIDE_PX = 320  # the first network sees the picture shrunk to the area of this square
STRIDE_PX = 32  # the second takes sides that are multiples of this
