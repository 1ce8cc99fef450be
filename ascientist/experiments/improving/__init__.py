"""The parts of a search for improvements: patches, the guard on the evaluator, races, and the proposer."""
