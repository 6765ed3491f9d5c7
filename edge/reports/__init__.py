"""Daily sales, verdicts and guardrails, worked out from what is stored."""
