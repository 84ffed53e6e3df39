"""The many ways of saying a thing, and the one word that the grammar knows it by. Patterns apply in order."""
# ruff: noqa: E501

from __future__ import annotations

NAME = r"(?-i:(?:[A-Z][0-9]*'*)+(?![a-z]))"
POINT = r"(?-i:[A-Z][0-9]*'*(?![A-Za-z]))"

SIGNS = {
    r"(\d+(?:\.0)?) ?(?:°|\^\{?\\circ\}?) ?(\d\d?(?:\.0)?) ?['′]": r"(\1+\2/60)",
    r"\bS ?(?:_ ?\{|~|_)? ?(?=[△Δ∆▱⊙]|\\triangle|triangle|quadrilateral|parallelogram|shad)([^{}~=:+]*?[A-Z]{3,}'*)[}~]?": r" area \1 ",
    r"((?:[Ss]lope|[Gg]radient) of [a-z ]*[A-Z]{2} ?(?:is|=) ?)([\d.]+) ?(?:°|degrees|\^\{?\\circ\}?)": r"\1 tan(\2)",
    r"(?<![\\a-z])frac(?= ?\{)": r"\\frac",
    r"\\(?:measured)?angle|[∠∡]": " angle ",
    r"\\(?:big)?triangle(?:up)?|[△Δ∆]": " triangle ",
    r"\\(?:big)?odot|⊙": " circle ",
    r"\\parallelogram|[▱□]": " parallelogram ",
    r"\\(?:widehat|overarc|overset\s*\{\s*\\frown\s*\}|overparen|arc)\s*\{([^{}]*)\}": r" arc \1 ",
    r"[⌒⁀⌢]": " arc ",
    r"\\(?:overline|overrightarrow|overleftrightarrow|mathrm|text|mathit)\s*\{([^{}]*)\}": r" \1 ",
    r"(?<=[A-Z])(?:_ ?\{ ?(\d) ?\}|_(\d)|~(\d)~)": r"\1\2\3",
    r"\^ ?\{? ?\\prime ?\}?": "'",
    r"\\perp|\\bot|[⊥⟂]": " perpendicular ",
    r"\\parallel|[∥‖]|\|\||//": " parallel ",
    r"\\ell|ℓ": " l ",
    r"\\cong|[≅≌]": " congruent ",
    r"\\sim|[∼∽~]": " similar ",
    r"\\(sin|cos|tan)|\b(sin|cos|tan)(?=angle|[A-Z])": r" \1\2 ",
    r"\bRt(?![a-su-z])|\bRT(?=triangle| triangle [A-Z])": " right ",
    r"\\[()\[\]]|\$": " ",
    r"[(（]\s*[)）]|_{2,}": " ? ",
    r"[，、]": ",",
    r"。": ".",
}

_POLYGONS = "(?:triangle|polygon|quadrilateral|pentagon|hexagon|figure)s"
_PARTS = "region|part|area|sector|segment|portion|section|figure|shape"
_SIZED = "circle|square|semicircle|rectangle|triangle|sector|figure|polygon|trapezoid|parallelogram"
_PICTURE = "(the |this )?(following |accompanying |right |left |given )?(figure|diagram|picture|image|graph)"
_SHAPED = {
    "rectangular": "rectangle", "circular": "circle", "round": "circle", "triangular": "triangle",
    "trapezoidal": "trapezoid", "semicircular": "semicircle", "semi-circular": "semicircle", "hexagonal": "hexagon",
    "fan-shaped": "sector", "sector-shaped": "sector", "diamond-shaped": "rhombus", "ring-shaped": "ring",
    **{word: word for word in ("rectangle", "square", "triangle", "parallelogram", "trapezoid", "sector", "rhombus")},
}  # fmt: skip
# Things of the world that a plane figure or a segment stands for. A solid is never one.
_FLAT = (
    "paper|sheet|card(?:board)?|board|plate|piece|tile|frame|cloth|carpet|rug|mat|table(?:top)?|mirror|window|sign|"
    "cake|pizza|garden|lawn|field|plot|land|park|playground|pond|pool|flower ?bed|bed|track|wheel|disc|disk|clock|"
    "coin|iron|glass|area|vegetable|grass(?:land)?|yard|courtyard|room|floor|wire|photo"
)

# Phrases that say nothing of the figure, or what the solver does in any case.
IDLE = (
    rf"((is|are) )?(as )?(is )?(shown|illustrated|indicated|marked|depicted)( (in|on) {_PICTURE}( \d\b)?)?(?! (by|with))",
    rf"(in|from|use|using|refer to|according to|based on|observe|look at) {_PICTURE}( (at|on) the (right|left))?",
    r"(assume )?(that )?(any |all )?(segment|line)s? (that|which) (appear|look)s? (to be )?tangent (is|are) tangent",
    r"the segments? (is|are) tangent( to the circle)?(?= ?[,.])|from the first (figure )?to the second( figure)?",
    rf"(?<=\d) at vertex {POINT}|corresponding(?= (height|altitude|base))|geometric mean(?= [a-z]\b)",
    r"(?<=[\d?)] )(long|wide|high|tall)(?= ?[,.]| and|$)|angle of (circumference|elevation|depression)(?= angle)",
    r"(if|where|when|as) (necessary|needed)|unless otherwise stated|for the given information|respectively",
    r"^(it is |we )?known?( that)?|(?<=the )given(?! areas)|as follows|there (is|are)|below|above|(unknown |missing )?variables?(?= [a-z]\b)",
    r"(express (your|the) answer )?(as|in) (an? )?(decimal|fraction|simplest( radical)? form|terms of π)",
    r"(the result |and )?(keeps?|retains?|reserves?) (the )?(π|root( sign)?)",
    r"use (the given areas|an? pythagorean triple|the pythagorean theorem|the law of (co)?sines|a calculator)",
    r"of the legs|(in turn|in order|in sequence|successively)(?! to)|at this (time|point)|in the same plane",
    rf"minor arc(?= arc)|(?<=major )arc(?= arc)|(the )?diagonals of (the )?\w+ {NAME}(?= {NAME})",
    r"(?<=[A-Z] )(extended|extension) line|(?<=\d )arc(?= ?[,.])|(?<=is )(the|an) arc of(?= \d)|cross[- ]section( of)?",
    rf"(point )?{POINT} is the (vertical foot|foot of (the )?perpendicular)(?= ?[,.])|(?<=[A-Z] )corresponding to (the )?(chord|arc) {NAME}",
    r"(reverse )?(extended line|extension( line)?)s? of|straight line|line segment",
    r"(counter-?|anti-?)?clockwise|(to the |towards? the )?(left|right)(wards?)?(?= (by|to|along|\d)| ?[,.])|(up|down)wards?",
    rf"\(? ?(does |do )?not coincid\w+ with (the )?(end ?)?(points? )?{POINT}((,| and| or) (point )?{POINT})* ?\)?",
    r"(after|by|through) measur\w+|is measured(?= ?[,.])|(one of )?(its |an )?(exterior|external|outer) angles?(?= angle)",
    rf"(exterior|external|outer|interior|central|inscribed)(?= angle {NAME})",
    r"(central|inscribed|circumferential|circle|interior|acute|obtuse|vertex|base|elevation|depression) angle(?= angle)",
    r"concentric|convex|that is|(?<!several \d )identical|(placed |arranged )?side by side",
)

PHRASES = {
    r"(it is |we )?(known?|(measured|found|finds)(?= that))( that)?|refer to|(is |are )?(composed|made up|consists|consisting) of|(?<=[a-z]{3})(?<!find):": " , ",
    r"(is |are )?(in the shape of|shaped like|bent into)": " , ",
    r"(unknown |missing )?variable|(missing|unknown) (side length|angle measure|length|side|angle|measure|value)(?= ?[.?]|$| in)": " unknown ",
    r"probability that a point (chosen|selected) at random (lies|is) in the (\w+) region": r" area \3 region / ( area shaded + area unshaded ) ",
    r"perimeter or circumference|circumference or perimeter": " perimeter ",
    r"(?<=polygon )figure": " ",
    r"(assume that )?(the|all) (inscribed )?polygons?( that appear to be \w+)? (is|are) regular": ". regular polygon .",
    rf"(shaded )?({_PARTS}) (formed by|between) the circle and (the )?regular polygon": " gap , regular polygon ",
    rf"({_PARTS}) between the (circle and the \w+|\w+ and the circle)": " gap ",
    rf"({_PARTS}) between the (two )?circles|annulus|circular ring": " ring ",
    rf"(each|for the|the) pair of (similar {_POLYGONS}|{_POLYGONS} (is|are) similar)": " alike ",
    rf"(?<![A-Z] )(the )?(two )?{_POLYGONS} are similar|(two )?similar {_POLYGONS}(?= ?[.,])": " alike ",
    rf"similar( regular)? {_POLYGONS}(?! {NAME})": " similar ",
    r"how wide is": " find width ",
    r"how (high|tall) is": " find height ",
    r"what (is|are|it|will be)|solve for|calculate|compute|determine|work out|how (long|large|big) is": " find ",
    r"how (many( degrees)?|much) (is|are)": " find ",
    r"how far is( point)?(?= \w+ from)": " find distance ",
    r"(?<=find distance )(\w+) from": r"\1 to ",
    r"(is|are|equals?) (how (many|much)( degrees)?|what)": " is ? ",
    r"(express|write) (the ratio of)?(?= *(sin|cos|tan))": " find ",
    r"to,? +(?=find)": " , ",
    r"(should|must|will|would) be|(is|are) (measured (as|to be)|equal to|equivalent to|exactly)|equals to": " is ",
    r"(?<=[A-Z\d]) measures(?= \d)|being|(?<=area )with(?= \d)": " is ",
    rf"({POINT}) (is|lies) between ({POINT}) and ({POINT})": r" \1 is on \3\4 ",
    rf"(?<=is )a point of(?= (the )?(line )?(segment |side )?{NAME})": " on ",
    r"(?<!area )(?<!region )(?<!part )(on the )?outside( of)?|in the interior of": " in ",
    r"(form|are) a (linear pair|straight angle)": " are supplementary ",
    r"are vertical angles|are equidistant from the cent(er|re)": " are congruent ",
    rf"({NAME}),? (with|has|having) a (length|height|width) of ([\d.]+)": r" \1 is \4 , ",
    r"(?<=is )a straight angle": " 180 ",
    rf"(the |a |its )?right angle (is )?at (vertex |point )?({POINT})": r" angle \4 is 90 ",
    r"tangent( value)? of(?= angle)": " tan ",
    # Circles.
    rf"(?:with |taking |take |using )?(?:the )?(?:point )?({POINT}) as (?:the |its )?center(?: of the circle)?,? (?:and )?(?:with )?(?:the length of )?([\w.']+)(?: length)? as (?:the |its )?radius": r" . compass \1 by \2 , ",
    rf"(with|taking) (the )?(point )?{POINT} as (the |its )?center": " , ",
    rf"on the (major|minor) arc(?! (arc )?{NAME})": " on circle ",
    r"(?<=π )as|(?<=π )(is )?(taken as|takes?)": " is ",
    r"as (long|large|big|great|wide) as|as much as|that of": " ",
    rf"(with|taking|take|using) (the )?(line |side |segment |hypotenuse |leg )*({NAME}) as (the |its |a )?diameter": r" diameter \4 ",
    r"(with|whose) (a |the )?diameter( is)?(?= (?-i:[A-Z]{2}))": " diameter ",
    r"(is|are) at (?=circle)": " on ",
    r"on the circumference( of)?(?= (the )?circle)": " on ",
    r"(?<=[A-Z] )in (the )?circle(?= intersect)": " ",
    r"(tangent|cut|contact) points?|points? of (tangency|contact)": " contact ",
    r"circumscribed circle": " circumcircle ",
    r"(cent(er|re) of (the |its )?(inscribed circle|incircle)|inner (center|heart))": " incenter ",
    r"(cent(er|re) of (the |its )?circumcircle|outer (center|heart))": " circumcenter ",
    r"cent(er|re) of gravity|barycenter": " centroid ",
    rf"inscribed circle ({POINT}) of (triangle {NAME})": r" circle \1 is inscribed \2 . circle \1 ",
    r"inscribed circle": " incircle ",
    r"inscribed (in|into|within)": " inscribed ",
    rf"inscribed (triangle|pentagon|hexagon) ({NAME}) of": r" , \1 \2 is inscribed ",
    r"(side|edge) cent(er|re) distance": " apothem ",
    r"(?<=is )(an |the )?inscribed (triangle|quadrilateral|polygon) of": " inscribed ",
    rf"(is |are )?(an |the )?inscribed ((?:regular |equilateral )?\w+) of (the )?circle ({POINT})": r" is \3 , is inscribed circle \5 ",
    rf"(?:circle |circle's )?inscribed quadrilateral( {NAME})?(?: of the circle(?! {POINT}))?": r" cyclic quadrilateral \1 ",
    r"circumscribed (about|around)": " circumscribes ",
    r"(lengths? of (the |its )?(minor )?arc|arc length)( (corresponding to|of))?": " arclength ",
    r"lengths? of (the )?major arc": " arclength major ",
    r"(central|center) angle": " centralangle ",
    rf"(the )?cent(er|re)( of (the )?circle)?(?= {POINT} to| to)": " ",
    rf"(great|large|larger|bigger|outer)(?= ({_SIZED}))": " big ",
    rf"(smaller|little|inner)(?= ({_SIZED}))": " small ",
    r"(largest|biggest)( possible)?(?= (semi)?circle)": " ",
    r"half[- ]circle|semi-circle": " semicircle ",
    # Constructions.
    rf"(pass(ing|es)?( through)?|cross(ing)?|through|over|from) (the )?(point |vertex |center )?({POINT})( point)?(?: on (?:the )?(?:circle |side )?{NAME})?,? (to )?(draw|make|construct)": r" , through \7 , ",
    rf"(passing|crossing|cross) (the )?point ({POINT})( (in|on) (the )?circle {POINT})?( is)?": r" , through \3 , ",
    r"(which |that )?(pass(ing|es)?|go(es|ing)) through": " through ",
    r"(the )?(vertical |perpendicular )(foot|feet)( points?)? (is|are)|(the )?(foot|feet) of (the )?perpendiculars? (is|are)": " at ",
    r"(perpendicular|vertical)(ly)? bisectors?|mid-?perpendicular( line)?": " mediator ",
    rf"bisects ({NAME}) (perpendicularly|vertically)": r" mediates \1 ",
    r"(perpendicularly|vertically) bisects?": " mediates ",
    r"(angle|angular) bisectors?": " bisector ",
    rf"bisectors? ({NAME}) and ({NAME}) of (angle {NAME}) and (angle {NAME})": r" \1 bisects \3 . \2 bisects \4 . \1 and \2 ",
    r"(perpendicular|parallel|tangent) lines?(?= (of|to|through|at))": r" \1 ",
    r"intersection( points?)?|points? of intersection": " intersection ",
    rf"({NAME}) and ({NAME}),? (and )?(find|take|measure)( out)? their midpoints? ({POINT}) and ({POINT})": r" \1 . \2 . \6 and \7 are midpoint \1 and \2 ",
    rf"(find|take|measure)( out)? the midpoints? ({POINT}( and {POINT})?) of": r" , \3 is midpoint ",
    r"(trisection|trisecting) points?": " trisector ",
    r"(on|in) (the same|one|a)( line)?(?= ?[,.]| and)": " collinear ",
    r"(which|that)(?= (intersects|meets|cuts))": " , ",
    r"(is|are) (intercepted|intersected|cut|crossed) by": " intersect ",
    r"with each other|to each other|each other": " ",
    # Motions.
    r"(is|are) (the (figure|shape|graph|image) )?(obtained|formed) (by|from|after)": " is ",
    r"(to|and|,)? ?(then )?(gets?|obtains?|forms?|gives?|produces?|becomes?|reach(es)?)( (a|an|the))?( new)?(?= (right )?(triangle|rectangle|square|quadrilateral|parallelogram|segment) (?-i:[A-Z]))": " to ",
    r"(to|at|in) the positions? of": " to ",
    r"(happens to )?(falls?|lands?|falling) (exactly |just )?(on|at|to|onto)|coincides? with|is mapped to|maps to": " falls ",
    rf"(the )?(corresponding|symmetric(al)?) points? of (point )?({POINT}) is": r" \5 falls ",
    r"(is|are) (symmetric(al)?|reflected) (about|with respect to|in|across|over)( the axis)?": " fold along ",
    r"(about|around)(?= (the )?(point|vertex|center|(?-i:[A-Z])\b))": " around ",
    r"(along|in) the direction of|along( the line where)?|(?<=[A-Z] )(direction|is located)": " along ",
    r"(and )?(the )?(crease|fold line) is": " fold along ",
    r"in half|(the )?axis": " ",
    # Measures.
    rf"(area|perimeter|circumference)s? of (the )?(two|three|four|both|all)(?! \w+ {NAME})": r" \1 together ",
    r"(area|perimeter|circumference) of (the )?(square|rectangle|triangle|(semi)?circle)s(?= ?[.?]|$)": r" \1 together ",
    r"total (area|perimeter)(?= ?[.?]|$)": r" \1 together ",
    rf"(square|triangle) with (a )?side( length)? ({NAME})(?= ?[.?]|$)": r" \1 on \4 ",
    r"(total|combined) (length|measure) of(?= (angle )?(?-i:[A-Z]+) and)": " sum ",
    **{rf"{word}(?= (times|[xyz])\b)": f" {count} " for count, word in enumerate(("two", "three", "four", "five"), 2)},
    **{rf"(one|a)[- ]{word} of": f" (1/{count}) " for word, count in (("third", 3), ("quarter", 4), ("fourth", 4))},
    r"two[- ]thirds of": " (2/3) ",
    r"one[- ]half": " half ",
    r"sum of (the |its |all )*(measures of the )?(interior|internal|inner) angles|interior angle sum": " anglesum ",
    r"sum of (the |its |all )*(measures of the )?(exterior|external|outer) angles( of (the|a) (?!angle)\w+)?(?! angle)": " 360 ",
    r"(vertex|apex|top) angle(?! angle)": " vertexangle ",
    r"base angles?(?! angle)": " baseangle ",
    r"(largest|greatest|biggest) (interior )?angle": " largestangle ",
    r"(smallest|least) (interior )?angle": " smallestangle ",
    r"longest side": " largestside ",
    r"shortest side": " smallestside ",
    r"(slope( ratio)?|gradient) of (the )?([a-z]+ ){0,3}?(?=(?-i:[A-Z]{2}))": " slope ",
    r"(?<=height )corresponding to|(?<=altitude )corresponding to": " on ",
    r"waist": " leg ",
    r"upper(?= and (the )?lower bases?)": " upperbase ",
    r"(each|an|one) (interior|internal|inner) angle": " interiorangle ",
    r"(each|an|one) (exterior|external|outer) angle": " exteriorangle ",
    r"(complementary|remaining) angle(?= of)": " complement ",
    r"supplementary angle(?= of)": " supplement ",
    r"(complementary|supplementary) angles": r" \1 ",
    rf"(side|edge) lengths?|length of (the|each|a|one|its) side(?! {NAME})|(each|one) side(?= (of|is))|(?<=the )sides(?= of (the|an?) [a-z ]+ are (in the ratio )?\d)": " sidelength ",
    r"length(?= of (the|this|a) rectangle(?! (?-i:[A-Z]{2})\b))|(?<=its )length(?= is \d)": " longside ",
    r"(?<=rectangle with )(a )?length|(?<=rectangle has )(a )?length": " longside ",
    r"(upper|top) (base|bottom)": " upperbase ",
    r"(lower|bottom) (bases?|bottom)": " lowerbase ",
    rf"(un-?shaded|non-?shaded|blank|white|uncolou?red)( ({_PARTS})s?)?": " unshaded ",
    rf"(shaded|shadow(ed)?|colou?red) ({_PARTS})s?( (of|in) the \w+)?": " shaded ",
    r"(whole|entire|composite|combined|plane) (figure|shape)": " shape ",
    r"45 ?- ?45 ?- ?90( right)?(?= triangle)": " isosceles right ",
    r"right[- ]angled?(?= (triangle|trapez))": " right ",
    r"scale factor( of similarity)?|(ratio|scale) of similarity|similar(ity)? ratio": " scale ",
    r"(median|middle|mid) line": " median ",
    r"(?<=[A-Z]) as (the |its )?(?=diameter)": " is ",
    r"(so|such|given) that|to make": " if ",
}


def scenery(adjective: str) -> str:
    return _SHAPED[adjective.lower()]


# "A rectangular sheet of paper" is a rectangle, and so is "the paper" from then on.
SHAPED_THING = rf"\b({'|'.join(_SHAPED)})(?:[- ]shaped)?((?: (?:{_FLAT})s?\b(?: of(?= (?:{_FLAT})))?)+)"
SHAPE_ADJECTIVE = rf"\b({'|'.join(word for word, noun in _SHAPED.items() if word not in (noun, 'round'))})\b"
FLAT_THING = rf"\b(?:the|this) (?!area)(?:(?:{_FLAT})\b ?)+(?<! )"
# A segment or an angle that is named as a measure of something, with the words before and after its name.
NAMED_THING = (
    r"\b(?:(?:[Hh]eight|[Ww]idth|[Dd]epth|[Ll]ength|[Dd]istance|[Ss]pan|(?<=on )angle(?= angle))(?: of)?|[Tt]he|[Aa]n?)"
    r"(?P<before>(?: (?!of |\w+ion angle )[a-z]+){0,4}?) (?P<name>angle (?:[A-Z]'*){1,3}|(?:[A-Z]'*){2})(?![A-Za-z])"
    r"(?P<after>(?: (?:of|from|between(?: [a-z ]+? and)?)"
    r"(?: (?!(?:is|are|was|equals|be|and|then|measured)\b)(?:[a-z]+|[A-Z]{1,2})\b){1,9})?)"
)
SCENERY = {"height", "width", "distance", "slope"}  # these have a meaning too, but none that changes a name's
NO_SCENERY = {
    "curve", "curved", "route", "path", "track", "minimum", "maximum", "shortest", "longest", "least", "greatest", "not",
    "third", "quarter", "double", "projection", "circumscribed", "inner", "outer", "upper", "lower", "half",
    "smallest", "largest", "biggest", "possible", "new", "perpendicularly", "vertical", "angular", "tangency", "extension",
    "mid", "middle", "crease", "corresponding", "symmetric", "symmetrical", "waist", "gradient", "common",
}  # fmt: skip
SEVERAL = (
    r"\b(two|three|four|five|six|\d\d?) (identical |equal |congruent |equal-sized )?(?:small |large )?"
    r"(square|rectangle|parallelogram|equilateral triangle|(?<=[ltd] )(?:semi)?circle)s\b"
)
AS_DRAWN = (
    r"(assume (that )?)?((the )?(figure|diagram) is (as drawn|(drawn )?to scale)|(all )?(angles|corners|sides|lines) "
    r"(that|which) (appear|look)( to be)? (right( angles)?|square|perpendicular|parallel) are( \w+( angles)?)?)"
)
# Drawing instruments, which may be spoken of in any words.
TOOLS = {
    "setsquare": r"\btriang(?:le|ular) (?:plate|board|ruler)s?\b|\bset squares?\b",
    "ruler": r"(?<!triangle )(?<!triangular )\b(?:ruler|straightedge)\b|\btwo parallel (?:straight )?lines\b",
}

# fmt: off
FILLERS = {
    "the", "an", "of", "its", "it", "they", "their", "that", "this", "these", "both", "two", "three", "four", "all",
    "each", "line", "segment", "ray", "side", "edge", "point", "measure", "value", "size", "degree", "length", "exact",
    "total", "minor", "straight", "moving", "about", "approximately", "also", "lie", "located", "between",
    "so", "numbered", "indicated", "labeled", "labelled", "vertex", "vertices", "any", "just", "exactly", "now",
    "five", "piece", "drawn", "measurement", "please", "arbitrary", "other", "another", "one", "mutually", "again",
}
SYNONYMS = {
    "!": ".", ";": ".", "then": ",", "suppose": "if", "assume": "if", "assuming": "if", "let": "if", "where": "if",
    "when": "if", "if": "if", "with": "if", "use": "if", "using": "if", "for": "if", "since": "if", "because": "if",
    "connect": ",", "connecting": ",", "join": ",", "draw": ",", "make": ",", "making": ",", "take": ",",
    "taking": ",", "construct": ",", "therefore": ",", "thus": ",", "but": ",", "satisfy": ",", "satisfies": ",",
    "are": "is", "equals": "is", "=": "is", "be": "is", "equal": "is", "have": "has", "given": "if", "≈": "is",
    "diamond": "rhombus", "trapezium": "trapezoid", "figure": "shape", "region": "shape", "radii": "radius",
    "grey": "gray", "centre": "center", "incentre": "incenter", "circumcentre": "circumcenter", "height": "altitude",
    "orthocentre": "orthocenter", "midline": "median", "meet": "intersect", "cross": "intersect", "breadth": "width",
    "meeting": "intersect", "crossing": "intersect", "cutting": "intersect",
    "crosses": "intersect", "cut": "intersect", "intersecting": "intersect", "bisecting": "bisect", "inside": "in",
    "within": "in", "touch": "tangent", "touches": "tangent", "sine": "sin", "cosine": "cos", "extended": "extend",
    "produce": "extend", "produced": "extend", "prolong": "extend", "folded": "fold", "folding": "fold",
    "flip": "fold", "flipped": "fold", "reflect": "fold", "rotated": "rotate", "rotating": "rotate",
    "translated": "translate", "translating": "translate", "shift": "translate", "shifted": "translate",
    "twice": "2", "times": "*", "plus": "+", "minus": "-", "half": "0.5", "pi": "π",
}
# Before one of these, "a" is a length's name and "A" a point's. Before any other word they are articles.
AFTER_A_NAME = {
    "and", "are", "is", "if", "in", "to", "on", "at", "parallel", "perpendicular", "lies", "then", "when", "where",
    "equals", "given", "congruent", "similar", "with", "so", "be", "has", "for", "as", "by", "or", "falls", "intersects", "fold",
    "intersect", "along", "rotate", "from",
}
# fmt: on
