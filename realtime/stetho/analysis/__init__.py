"""From model outputs to events, rates and verdicts. No I/O, threads or clock."""
