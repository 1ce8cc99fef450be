"""What came of a stage's model calls, and whether its numbers can mean what the plan says."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from ascientist.lab.protocol import ASKING_AGAIN, as_repeated
from ascientist.records.plans.plan import StageName
from ascientist.records.work.call import MODEL_DEFAULT, AdjustedCalls, ConditionUsage, Option, RecordedCall

# The share of a condition's replies that may be empty or cut after the mini pilot, where none may.
TOLERATED = 0.05
_UNSET: dict[Option, object] = {"temperature": 1.0, "effort": "none", "max_tokens": None}


def usage(exchanges: Sequence[RecordedCall]) -> ConditionUsage:
    used = ConditionUsage(asked_again=sum(map(_asks_again, exchanges)))
    changes: Counter[tuple[Option, str, str]] = Counter()
    for exchange in exchanges:
        reply = exchange.reply
        used.add(reply, exchange.cost_usd)
        if reply.ending != "complete" or reply.is_empty:
            used.unfinished += 1
        changes.update((change.option, change.asked, change.sent) for change in reply.adjustments)
    for (option, asked, sent), calls in sorted(changes.items()):
        used.adjusted.append(AdjustedCalls(option=option, asked=asked, sent=sent, calls=calls))
    return used


def problem(by_condition: Mapping[str, Sequence[RecordedCall]], stage: StageName) -> str | None:
    for condition, all_exchanges in by_condition.items():
        exchanges = _seen_by_the_code(all_exchanges)
        faults = Counter(fault for exchange in exchanges if (fault := _fault(exchange)))
        if faults.total() > (0 if stage == "mini_pilot" else TOLERATED * len(exchanges)):
            (what, advice), times = faults.most_common(1)[0]
            return (
                f"{times:,} of the {len(exchanges):,} model replies in {condition} {'was' if times == 1 else 'were'} "
                f"{what}, so its results cannot be trusted. {advice}"
            )
    for option in _UNSET:
        if lost := _lost_contrast(by_condition, option):
            return lost
    return None


def _asks_again(exchange: RecordedCall) -> bool:
    request = exchange.request
    return request.json_schema is not None and request.messages[-1].content.startswith(ASKING_AGAIN.partition("{")[0])


def _seen_by_the_code(exchanges: Sequence[RecordedCall]) -> list[RecordedCall]:
    """Without the replies that did not fit their schema, and were replaced."""
    replaced = {
        (exchange.seed, *(message.content for message in exchange.request.messages[:-1]))
        for exchange in filter(_asks_again, exchanges)
    }
    seen = []
    for exchange in exchanges:
        prompt = [message.content for message in exchange.request.messages]
        if (exchange.seed, *prompt, as_repeated(exchange.reply.text)) not in replaced:
            seen.append(exchange)
    return seen


def _fault(exchange: RecordedCall) -> tuple[str, str] | None:
    """What became of the reply, and what to do about it."""
    reply = exchange.reply
    asked = exchange.request
    if reply.ending == "refused" and (reply.is_empty or not asked.allow_cut):
        kind = "empty" if reply.is_empty else "cut"
        return f"refused and {kind} ({reply.refusal or 'with no reason'})", "Reword the prompt, or set another model."
    if reply.is_empty and reply.ending == "cut":
        return "empty, and cut before the answer began", "Lower the effort, or set a model that thinks less."
    if reply.is_empty:
        return "empty", "Check the prompt, or set another model."
    if reply.ending != "cut" or asked.allow_cut:
        return None
    declare = "If the start of a reply is all that the code needs, pass allow_cut=True to trial.ask."
    if asked.max_tokens:
        return f"cut at max_tokens={asked.max_tokens}", f"Raise max_tokens, or ask for a shorter answer. {declare}"
    return "cut", f"Raise trial_output_tokens under [models] in study.toml, or ask for a shorter answer. {declare}"


def _lost_contrast(by_condition: Mapping[str, Sequence[RecordedCall]], option: Option) -> str | None:
    """Two conditions sent the same request but for one option, and the model did not take that option."""
    if not any(exchange.reply.adjustment(option) for exchanges in by_condition.values() for exchange in exchanges):
        return None
    alike: defaultdict[tuple[str, str], dict[tuple[str, object], RecordedCall]] = defaultdict(dict)
    for condition, exchanges in by_condition.items():
        for exchange in exchanges:
            rest = exchange.request.model_dump_json(exclude={option, "model", "allow_cut"})
            alike[exchange.model, rest][condition, _asked(exchange, option)] = exchange
    for group in alike.values():
        for (first, one), (second, other) in combinations(group, 2):
            pair = group[first, one], group[second, other]
            only_there = (first, other) not in group or (second, one) not in group
            if first != second and one != other and only_there and _was_lost(pair, option):
                change = pair[0].reply.adjustment(option) or pair[1].reply.adjustment(option)
                assert change
                return (
                    f"{first} and {second} send the same prompt with another {option}, but on {pair[0].model} "
                    f"{change.with_reason()}. So they do not differ as the code says. "
                    f"Set a model that takes these values, or give both the same {option}."
                )
    return None


def _asked(exchange: RecordedCall, option: Option) -> object:
    value = getattr(exchange.request, option)
    return _UNSET[option] if value is None else value


def _was_lost(pair: Sequence[RecordedCall], option: Option) -> bool:
    changes = [exchange.reply.adjustment(option) for exchange in pair]
    if option != "effort":
        return any(changes)
    sent = [change.sent if change else _asked(exchange, option) for exchange, change in zip(pair, changes, strict=True)]
    return MODEL_DEFAULT in sent or sent[0] == sent[1]
