"""The verdicts of the self-check."""

SKILL_SHOWN = "skill shown"
AS_THE_WALK = "no better than a random walk"
NO_SKILL = "no skill"
UNTESTABLE = "untestable"
ABOVE_CHANCE = (SKILL_SHOWN, AS_THE_WALK)
