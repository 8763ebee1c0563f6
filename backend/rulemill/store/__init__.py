"""What Rulemill keeps: the mirror of tasks, decisions and model versions."""
