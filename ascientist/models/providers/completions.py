"""Reading a chat completion, in the shapes that OpenAI and the compatible servers give it."""

from typing import Any

from ascientist.models.provider import Request, ending, token_count
from ascientist.models.providers.reply_text import without_thinking
from ascientist.records.work.call import Adjustment, Reply

# The ways to finish of OpenAI, Mistral, OpenRouter, DeepSeek and vLLM that leave a reply incomplete.
_CUT = ("length", "model_length", "max_tokens")
BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


def read(completion: Any, request: Request, *, may_show_thinking: bool) -> Reply:
    """The reply in a completion. Raises whatever a body of another shape does."""
    choice = completion.choices[0]
    message = choice.message
    finish = str(choice.finish_reason).lower()
    refusal = getattr(message, "refusal", None)
    filtered = finish.startswith("content_filter")
    text = refusal or getattr(message, "content", None) or ""
    if isinstance(text, list):
        text = "".join(part["text"] for part in text if part.get("type") == "text")
    written = len(text)
    adjustments = []
    if may_show_thinking:
        aside = getattr(message, "reasoning_content", None) or getattr(message, "reasoning", None) or ""
        written += len(aside)
        if aside.strip() and not text.strip() and finish not in _CUT:  # LM Studio and vLLM may answer there
            text = aside  # it may be thinking all the same, so this is recorded as a change
            adjustments = [Adjustment(option="answer", asked="content", sent="reasoning", reason="there was no other")]
        text = without_thinking(text)
    estimated = Reply(
        text=text,
        ending=ending(refused=bool(refusal) or filtered, cut=finish in _CUT),
        refusal="the provider's content filter stopped it" if filtered else "",
        adjustments=adjustments,
        input_tokens=request.estimated_input_tokens,
        output_tokens=written // 4,
        reasoning_tokens=(written - len(text)) // 4,
        estimated=True,
    )
    return estimated.model_copy(update=_counts(completion.usage))


def _counts(usage: Any) -> dict[str, Any]:
    """The reply's fields that count tokens; none where the server's counts are missing or cannot be true."""

    def counted(part: Any, name: str) -> int | None:
        return token_count(getattr(part, name, None))

    prompt, completion = counted(usage, "prompt_tokens"), counted(usage, "completion_tokens")
    if not prompt or completion is None:
        return {}
    # Gemini counts its thinking in the total alone, and charges for it.
    unlisted = max(0, (counted(usage, "total_tokens") or 0) - prompt - completion)
    cached = min(prompt, counted(usage.prompt_tokens_details, "cached_tokens") or 0)
    counts = {
        "estimated": False,
        "input_tokens": prompt,
        "output_tokens": completion + unlisted,
        "cache_read_tokens": cached,
        "cache_write_tokens": min(prompt - cached, counted(usage.prompt_tokens_details, "cache_write_tokens") or 0),
    }
    if thought := unlisted or counted(usage.completion_tokens_details, "reasoning_tokens"):
        counts["reasoning_tokens"] = thought
    return counts
