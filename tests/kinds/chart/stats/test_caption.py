import pytest

from derender.kinds.chart.stats.caption import Caption


def meanings(text, panels, drawing="bar"):
    return " ".join((Caption(text, panel).interval(drawing).value or ["?"])[0] for panel in panels)


def sizes(text, names=("WT", "KO", "KO + drug"), panel=None):
    return [Caption(text, panel).size([name], names).value for name in names]


@pytest.mark.parametrize(
    ("text", "meaning", "average"),
    [
        ("Data are mean ± SEM.", ("se", None), "mean"),
        ("Values are means +/- s.d. of each group.", ("sd", None), "mean"),
        ("Mean ± s.e.m. *P < 0.05.", ("se", None), "mean"),
        ("Error bars represent the standard error of the mean.", ("se", None), None),
        ("Error bars, 95% CI.", ("ci", 95), None),
        ("Points are geometric means with 90% confidence intervals.", ("ci", 90), "geometric_mean"),
        ("Mean arterial pressure. Data are median and IQR.", ("iqr", None), "median"),
        ("Weight of SD rats, mean ± SE.", ("se", None), "mean"),
        ("Data are mean (SD).", ("sd", None), "mean"),
        ("Data are mean ± SEM or SD.", None, "mean"),
        ("Data are mean ± SEM. Error bars show SD.", None, "mean"),
        ("Data are mean ± 2 SD.", None, "mean"),
        ("Error bars are 95% credible intervals.", None, None),
        ("SEM images and mean pore size of SD rats.", None, None),
        ("The standard deviation of beat intervals.", None, None),
        ("The half-life was 5.2 ± 0.3 h (mean ± SD).", None, None),
        ("Hazard ratio 0.7 (95% CI 0.5–0.9).", None, None),
        ("", None, None),
    ],
)
def test_what_error_bars_mean(text, meaning, average):
    caption = Caption(text, None)
    assert (caption.interval("bar").value, caption.average("bar").value) == (meaning, average)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Fig. 1. Title. (A) Mass, mean ± SD. (B–C) Length, mean ± SEM. (D) A blot.", "sd se se ?"),
        ("Figure 1 Title (A) Mass (mean ± SD). (B and D) Length (mean ± SEM). (C) A blot.", "sd se ? se"),
        ("Fig. 1 Title. a Mass, mean ± SD. b, c Length. Error bars show SEM. d Blot.", "sd se se ?"),
        ("Figure 1. Title. A. Mass, mean ± SD. B. Length. C. Width, mean ± SEM.", "sd ? se ?"),
        ("Fig. 1. Title. (A) Mass. (B) Length. (C) Width. Data are mean ± SEM.", "se se se se"),
        ("Fig. 1. Title. (A) Mass, mean ± SD. (B) Length. (C) Width. Data are mean ± SEM.", "sd ? se ?"),
        ("Fig. 1. Title. (A) Mass. (B) Length. (C) Width (mean ± SEM).", "? ? se ?"),
        ("Fig. 1. Title. (A) Mass. (B) Mice as in (A), mean ± SD.", "? sd ? ?"),
        ("Fig. 1. Title. (A–D) Mass. Data are mean ± SD (A, B) or mean ± SEM (C).", "sd sd se ?"),
        ("Fig. 1. Title. (A–D) Mass. Error bars in B and C show SD.", "? sd sd ?"),
        ("Fig. 1. All data are mean ± SD. (A) Mass, mean ± SEM. (B) Length.", "? sd sd sd"),
        ("Fig. 1. Data are mean ± SD unless stated. (A) Mass, mean ± SEM. (B) Length.", "se sd sd sd"),
        ("Fig. 1. Title. (A–D) Mass. Data are mean ± SD, except in (C).", "sd sd ? sd"),
        ("Fig. 1. Mass is shown in panel B. It was taken twice, with SD shown. Blots (panel C).", "? sd ? ?"),
    ],
)
def test_each_panel_gets_its_own_part(text, wanted):
    assert meanings(text, "abcd") == wanted


def test_a_plot_with_no_letter_gets_only_what_holds_for_every_panel():
    assert meanings("Title. (A) Mass, mean ± SD. (B) Length.", [None, "2"]) == "? ?"
    assert meanings("Title. (A) Mass. (B) Length. Data are mean ± SD.", [None, "2"]) == "sd sd"


def test_bars_bands_and_whiskers_each_get_their_own_words():
    text = "Error bars show SD; shading indicates the 95% CI. Boxes show the IQR, and whiskers the minimum to maximum."
    assert [meanings(text, "a", drawing) for drawing in ("bar", "band")] == ["sd", "ci"]
    assert meanings("Boxes show median and IQR.", "a", "box") == "?"
    assert meanings("Boxes show the IQR; whiskers show min to max.", "a", "box") == "range"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Mean ± SD (n = 6).", [6, 6, 6]),
        ("N=48 mice per group.", [48, 48, 48]),
        ("Mean ± SD of three independent experiments.", [3, 3, 3]),
        ("WT (n = 5), KO (n = 7) and KO + drug (n = 4).", [5, 7, 4]),
        ("n = 5 for WT, n = 7 for KO.", [5, 7, None]),
        ("Mass of KO (n = 7) against controls.", [None, 7, None]),
        *(
            (text, [None] * 3)
            for text in (
                "n = 6–8 per group.",
                "n = 5, 7 and 4.",
                "n ≥ 3.",
                "At least n = 3.",
                "Patients (n = 120) by arm.",
                "Males (n = 5) and females (n = 6).",
                "Mean ± SD of three to five independent experiments.",
                "Representative of three independent experiments.",
                "45 cells over n = 3 experiments.",
                "Pooled estimate (n = 12 studies).",
                "n = 0.",
            )
        ),
    ],
)
def test_the_size_of_each_group(text, wanted):
    assert sizes(text) == wanted


def test_the_words_are_kept_also_where_they_settle_nothing():
    caption = Caption("Data are mean ± SEM; n = 6–8 mice per group.", None)
    assert caption.interval("bar").words == ("mean ± SEM",)
    assert caption.size(["WT"], ["WT", "KO"]).words == ("n = 6–8 mice per group",)
