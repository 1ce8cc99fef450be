"""What is written from results: reports, meta-analyses and papers."""
