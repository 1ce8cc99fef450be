"""The study's records: pydantic models with no behaviour that needs I/O."""
