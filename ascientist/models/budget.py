"""Prices, and the limits that a call must fit before it is sent.

A run's limit counts the calls that name the run, such as its builder's and its trials'. Ideas and first plans count
toward the study's alone. An unknown price stays unknown, and is never taken for zero. Only a server that charges for
more than a call's worst case can pass a limit.
"""

import json
import math

from ascientist.errors import InputError, LimitReached
from ascientist.models.provider import CACHE_MARK, Request
from ascientist.models.providers import recording
from ascientist.models.scope import Scope
from ascientist.records.settings import Limits, Settings
from ascientist.records.work.call import Call, Usage

# Room for the schema's text and the provider's own wrapping.
_OVERHEAD_TOKENS = 2000
_TOKENS_PER_MESSAGE = 8


def cost(
    model: str, input_tokens: int, output_tokens: int, settings: Settings, read: int = 0, written: int = 0
) -> float | None:
    """US dollars, or None where the model has no known price. `read` and `written` are the input's cached tokens."""
    if model in (recording.LABEL, recording.MODEL) or model.startswith("local:"):
        return 0.0
    if price := settings.prices.get(model):
        # Only Anthropic's discount for reading the cache is known without a list of prices.
        discount = 0.9 * read if _is_at_anthropic(model, settings) else 0
        billed = input_tokens - discount + 0.25 * written
        return (billed * price.input + output_tokens * price.output) / 1e6
    import genai_prices

    provider, _, name = model.partition(":")
    usage = genai_prices.Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=read, cache_write_tokens=written
    )
    endpoint = settings.endpoint_of(model)
    try:
        if endpoint:
            return float(genai_prices.calc_price(usage, name, provider_api_url=endpoint.address).total_price)
        return float(genai_prices.calc_price(usage, name, provider_id=provider).total_price)
    except LookupError:
        return None


def _is_at_anthropic(model: str, settings: Settings) -> bool:
    endpoint = settings.endpoint_of(model)
    return endpoint.api == "anthropic" if endpoint else model.startswith("anthropic:")


def most_input_tokens(request: Request) -> int:
    """An upper bound on the request's tokens: no token is shorter than a byte."""
    # A trial's schema has no bound, and may be sent both as a format and in the prompt.
    schema = 2 * len(json.dumps(request.schema)) if isinstance(request.schema, dict) else 0
    text = sum(len(message.content.encode(errors="replace")) + _TOKENS_PER_MESSAGE for message in request.messages)
    return _OVERHEAD_TOKENS + schema + text


def worst_cost(call: Call, input_tokens: int, output_tokens: int, settings: Settings) -> float | None:
    """The most that a call of this size can cost.

    Writing to the cache costs extra. Anthropic writes what is marked, and OpenAI whatever it chooses.
    """
    if _is_at_anthropic(call.model, settings):
        writes = any(CACHE_MARK in message.content for message in call.messages)
    else:
        writes = call.model not in settings.prices
    return cost(call.model, input_tokens, output_tokens, settings, written=input_tokens if writes else 0)


def check_room(scope: str, used: Usage, limits: Limits, tokens: int, usd: float | None) -> None:
    """Raises LimitReached unless a call of this worst case fits the limit of the "study" or the "run"."""
    most = getattr(limits, f"{scope}_calls")
    if used.calls >= most:
        raise LimitReached(
            f"The {scope} reached its limit of {most:,} model calls. Raise {scope}_calls in study.toml to go on.", scope
        )
    if usd is None:
        key = f"{scope}_tokens"
        limit = getattr(limits, key)
        if used.unpriced_tokens + tokens <= limit:
            return
        state = f"{limit:,} tokens: {used.unpriced_tokens:,} are used, and the next call could take {tokens:,}"
    else:
        key = f"{scope}_usd"
        limit = getattr(limits, key)
        if usd == 0 or used.priced_usd + usd <= limit:
            return
        decimals = 2 if limit >= 0.5 else 4
        spent = f"${used.priced_usd:.{decimals}f}"
        next_call = f"${usd:.{decimals}f}"
        state = f"${limit:g}: {spent} is spent or reserved, and the next call could cost {next_call}"
    raise LimitReached(f"The {scope} reached its spending limit of {state}. Raise {key} in study.toml to go on.", scope)


def check_budget(scope: Scope, used: Usage, usd: float | None) -> None:
    """Raises LimitReached unless a call of this worst case fits the operation's budget."""
    spent = scope.earlier_usd + used.priced_usd
    if scope.budget_usd is not None and usd and spent + usd > scope.budget_usd:
        raise LimitReached(
            f"${spent:.2f} is spent or reserved, and the next call could pass the budget of ${scope.budget_usd:g}. "
            "Give the command a larger --budget to go on.",
            scope.id,
        )


def check_dollars(budget_usd: float | None) -> None:
    if budget_usd is not None and not 0 < budget_usd < math.inf:
        raise InputError("The budget must be a number of dollars above 0.")
