"""What programs and notebooks call: many recordings, live sound, tables and plots."""
