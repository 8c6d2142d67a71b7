from holdsup.meta.options import CLUSTER, METHOD, MODEL, SHARED_CONTROLS, TEST
from holdsup.options import Section, Takes, option, varied
from holdsup.options.shared import POWER, CommandOptions, Source
from holdsup.replication.options import SHRINKAGE, Judging
from holdsup.translation.options import BENEFIT, ReadingReview

_TRIAL = Section("Planning a trial")


class TranslateOptions(CommandOptions, ReadingReview, Judging):
    question = "Did the animal result carry over to humans?"
    about = "With animal studies alone, it says whether to go on, and with how large a trial."
    example = "holdsup example made_up_review &&\nholdsup translate made_up_review.csv --benefit lower"
    tables = ("rules", "findings", "criteria", "size")

    data: Source = option(
        "Data", "A row per study, as for pooling, with a column species.",
        "Animals are pooled together, and so are humans.",
        kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    benefit: str = option(BENEFIT.label, BENEFIT.help, choices=BENEFIT.choices)
    shrinkage: float = varied(
        SHRINKAGE, help="The share of the animal effect expected to vanish in humans.", default=0.5, section=_TRIAL
    )
    power: float = varied(POWER, section=_TRIAL)
    human_sd: float | None = option(
        "SD between humans", "In the estimates' units.",
        "It turns a precision into a size per group. Hedges' g from group "
        "summaries needs none; for your own standardised estimates give 1.",
        default=None, section=_TRIAL,
    )  # fmt: skip
    human_tau: float = option(
        "τ between trials", "The SD of true effects between human trials.", default=0.0, section=_TRIAL
    )
    cluster: str | None = varied(CLUSTER, section=MODEL)
    method: str = METHOD
    test: str | None = varied(
        TEST,
        more="A test that is named here applies to the human trials too.",
        unset="Hartung–Knapp for the animals; Wald for the human trials, and for equal effects",
    )
    shared_controls: str = SHARED_CONTROLS
