"""The challenger: rivals of a finding, and what makes one count."""
