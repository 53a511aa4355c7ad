"""What must be said wherever a run's drugs are shown."""

CAUTION = (
    "The drugs are leads for experiments in the lab, and never advice on treatment. A changed mRNA is not a changed "
    "activity, and a change may be protective, so that opposing it does harm."
)
