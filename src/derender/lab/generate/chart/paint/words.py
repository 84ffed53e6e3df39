"""What painted charts say. The network reads none of it, so only its look matters."""

from __future__ import annotations

from random import Random

VOCABULARY = (
    "control treated time age mean total relative rate growth biomass density length force stress species richness "
    "number of per and in the with by from years days response dose survival expression level change index soil plant "
    "concentration activity male female low high model observed predicted share population income revenue million "
    "percent United States Europe China energy temperature pressure frequency velocity distance area weight cells "
    "protein wild type baseline placebo week month group study effect ratio annual global market sales respondents "
    "strongly agree somewhat other services products young adult north south east west fraction signal error "
)
WORDS = VOCABULARY.split()
UNITS = ("(%)", "(mg g^-1^)", "(m^2^)", "(s)", "[kPa]", "(°C)", "(µM)", "(n = 12)", "(kg ha^-1^)", "log~10~", "CO~2~")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
SIGNS = ("* ** *** **** ns * **", "a b ab c bc a d", "A B AB C", "* # ** ## † $ ns n.s.", "* ** ***")


def phrase(rng: Random, least: int, most: int) -> str:
    text = " ".join(rng.choices(WORDS, k=rng.randint(least, most)))
    return rng.choices((text.capitalize(), text.title(), text, text.upper()), (12, 3, 3, 1))[0]


def code(rng: Random) -> str:
    letters = "".join(rng.choices("ABCDEFGHIKLMNOPRSTVWXY", k=rng.randint(1, 4)))
    return letters + rng.choice(("", "", "", "", str(rng.randrange(30)), "+", "-1", "+P", "_a2", "^-/-^", "~1~"))


def axis_title(rng: Random) -> str:
    if rng.random() < 0.08:
        return rng.choice("xytNab")
    return phrase(rng, 1, 3) + (f" {rng.choice(UNITS)}" if rng.random() < 0.6 else "")


def names(rng: Random, count: int) -> list[str]:
    sort, first = rng.random(), rng.randint(1950, 2020)
    if sort < 0.25:
        prefix = rng.choice(("",) * 9 + ("Δ", "α-", "si", "+ "))
        return [prefix * (rng.random() < 0.7) + code(rng) for _ in range(count)]
    if sort < 0.42:
        form = rng.choice(("{0}", "{0}", "{0}", "{0}", "{0}/{1:02}", "'{1:02}", "Q{2} '{1:02}", "{3} {0}", "{0}*"))
        return [form.format(first + k, (first + k) % 100, k % 4 + 1, MONTHS[k % 12]) for k in range(count)]
    if sort < 0.56:
        form, step = (
            rng.choice(("{0}", "{0}", "{0}-{1}", "{0} h", "{0} mg", "Day {0}", "{0} to {1} years", ">={0}", "V{0}")),
            rng.choice((1, 1, 5, 10)),
        )
        return [form.format(step * k, step * k + step - 1) for k in range(count)]
    if sort < 0.64:
        return (
            [MONTHS[k % 12] for k in range(count)]
            if sort < 0.59
            else [chr(65 + (first + k) % 26) for k in range(count)]
        )
    most = rng.choice((1, 1, 1, 2, 2, 3, 4, 6))
    return [phrase(rng, 1, most) for _ in range(count)]


def numbers(rng: Random, count: int, log: bool, along_x: bool) -> list[str]:
    """The labels of an axis of numbers or dates."""
    if log:
        first, powers = rng.randint(-4, 2), rng.random() < 0.55
        return [f"10^{k}^" if powers else f"{10.0**k:g}" for k in range(first, first + count)]
    if along_x and rng.random() < 0.22:
        first, years = rng.randrange(1900, 2020, 5), rng.choice((1, 2, 5, 10))
        form = rng.choice(("{0}",) * 6 + ("{1} {0}", "{0}-{2:02}", "{2:02}:00", "{1} {2}", "{0}-{2:02}-01"))
        return [form.format(first + k * years, MONTHS[k % 12], k % 12 + 1) for k in range(count)]
    step = rng.choice((1, 2, 2.5, 5)) * 10.0 ** rng.choice((-3, -2, -1, -1, -1, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5))
    step = 1.0 if rng.random() < 0.12 else step
    first = rng.choice((0, 0, 0, 0, 1, 4, -1, -2, -count // 2, -count - 3))
    places = len(f"{step:g}".partition(".")[2]) + (rng.random() < 0.1)
    form = rng.choice(("{}",) * 24 + ("{}%",) * 4 + ("${}", "{} $", "{}k", "{} M", "{} million", "{}E+04", "{}×10^3^"))
    group, minus, bare = rng.choice(("", "", ",", " ")), rng.choice("-−"), rng.random() < 0.3
    values = [(first + k) * step for k in range(count)]
    texts = [f"{value:g}" if bare else f"{value:,.{places}f}" for value in values]
    return [form.format(text.replace(",", group).replace("-", minus)) for text in texts]


def values(rng: Random, count: int) -> list[str]:
    """Values as they are printed beside marks."""
    top, places = rng.choice((9, 9, 99, 99, 99, 999, 9999, 99999)), rng.choice((0, 0, 0, 1, 1, 2))
    group, form = rng.choice(", "), rng.choice(("{}", "{}", "{}", "{}%", "{}%", "${}"))
    return [form.format(f"{rng.uniform(0, top):,.{places}f}".replace(",", group)) for _ in range(count)]


def remark(rng: Random) -> str:
    a, b = rng.random(), rng.uniform(1, 40)
    formulas = (
        f"R^2^ = {a:.2f}", f"P < {a / 10:.3f}", f"y = {b:.2f}x + {a:.2f}", f"n = {b:.0f}", f"r = {a:.2f}, p = 0.01",
        f"F~1,19~ = {b:.2f}", f"{b:.0f}°C", f"{a:.2f}", "NS", f"P={a:.3f}", f"{code(rng)} (n={b:.0f})",
    )  # fmt: skip
    return rng.choice(formulas) if rng.random() < 0.6 else phrase(rng, 1, 3)
