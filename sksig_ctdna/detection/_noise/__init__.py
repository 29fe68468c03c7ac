"""Learning how much a steady patient's draws scatter, from a cohort in which others rise or fall."""
