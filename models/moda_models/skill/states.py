"""The three verdicts of the self-check."""

SKILL_SHOWN = "skill shown"
NO_SKILL = "no skill"
UNTESTABLE = "untestable"
