"""The only model names that messages, templates and the manual may suggest. A test holds them against the SDKs."""

ANTHROPIC = "anthropic:claude-sonnet-5"
OPENAI = "openai:gpt-6.2-sol"
CHEAP = "openai:gpt-6-luna"  # for trials
LOCAL = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
# For trial.embed, by the provider of the trials' model.
EMBEDDERS = {"openai": "openai:text-embedding-3-small", "local": "local:sentence-transformers/all-MiniLM-L6-v2"}
