"""Makes synthetic repair requests. `python generate.py` writes the two sets that the repository holds."""

import random
from pathlib import Path

DATA = Path(__file__).parent / "code" / "data"
THINGS = {
    "plumbing": "tap, sink, toilet, drain, shower, pipe, cistern, basin, urinal, water fountain, stopcock, plughole, "
    "waste trap, overflow, mixer, hose, gully, water main, sprinkler, bath, flush handle, eyewash, sump, washer",
    "electrical": "light, socket, switch, breaker, lamp, fuse, bulb, power cable, dimmer, extension lead, fuse box, "
    "hand dryer, spotlight, wiring, isolator, exit sign, power point, ballast, doorbell, plug, meter, floodlight",
    "heating": "radiator, thermostat, heater, boiler, vent, air con, fan, duct, chiller, heat pump, extractor, "
    "air filter, grille, convector, water heater, damper, flue, condenser, blower, cooling unit, valve, humidifier",
    "network": "wifi, router, ethernet, printer, network cable, access point, vpn, projector, server, phone, modem, "
    "network switch, data socket, monitor, webcam, patch panel, dock, scanner, firewall, uplink, intranet, laptop",
    "joinery": "door, window, lock, desk, shelf, hinge, drawer, cupboard, door handle, blind, chair, floorboard, "
    "handrail, latch, cabinet, skirting, worktop, locker, window frame, bench, gate, partition, sash, noticeboard",
}
FAULTS = {
    "plumbing": "is leaking, is blocked, drips, smells, overflowed, has no pressure, gurgles, is clogged, leaks",
    "electrical": "flickers, tripped, is dead, buzzes, sparked, has blown, smells, keeps tripping, is flickering",
    "heating": "is cold, rattles, is too hot, blows dust, is leaking, hums, is lukewarm, overheats, is rattling",
    "network": "is offline, keeps dropping, is slow, is dead, times out, freezes, won't connect, lags, disconnects",
    "joinery": "is jammed, is loose, squeaks, won't close, has split, rattles, sticks, is warped, came off",
}
ANY_FAULT = "is broken, is not working, needs looking at, has failed, is playing up, is damaged, makes a noise"
PLACES = "in the kitchen, in the lab, upstairs, in reception, in the library, in our office, in the annex, on level 2"
OPENINGS = "Hi, Hello, Morning, Urgent:, FYI, Hi team, Sorry but, Second request:"
CLOSINGS = "Thanks, Please help, Since Monday, Can someone come today?, No rush, Cheers, Same as last week"
ASIDES = "next to the {}, near the {}, behind the {}, by the {}"
DENIALS = "The {} is fine., Not the {}., The {} was fixed."


def pick(choices: str, rng: random.Random) -> str:
    """Picks from a list with commas, the earlier entries more often."""
    entries = choices.split(", ")
    return rng.choices(entries, [1 / (rank + 3) for rank in range(len(entries))])[0]


def mistype(word: str, rng: random.Random) -> str:
    if len(word) < 5 or rng.random() > 0.1:
        return word
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    return rng.choice([before + after, before + letter * 2 + after, before + after[0] + letter + after[1:]])


def request(rng: random.Random) -> tuple[str, str]:
    """Draws one request, and the team to which it was sent."""
    teams = list(THINGS)
    team = rng.choices(teams, [24, 22, 18, 16, 20])[0]
    parts = []
    if rng.random() < 0.5:
        parts.append(pick(OPENINGS, rng))
    parts += [rng.choice(["the", "the", "our", "a"]), pick(THINGS[team], rng)]
    if rng.random() < 0.4:
        parts.append(pick(ASIDES, rng).format(pick(THINGS[rng.choice(teams)], rng)))
    parts.append(pick(PLACES, rng) if rng.random() < 0.6 else f"in {rng.choice('ABCD')}{rng.randrange(100, 330)}")
    parts.append(pick(FAULTS[team] if rng.random() < 0.55 else ANY_FAULT, rng) + rng.choice([".", ".", "!", ",", ""]))
    if rng.random() < 0.3:
        parts.append(pick(DENIALS, rng).format(pick(THINGS[rng.choice(teams)], rng)))
    if rng.random() < 0.6:
        parts.append(pick(CLOSINGS, rng))
    text = " ".join(mistype(word, rng) for word in " ".join(parts).split())
    text = text.upper() if rng.random() < 0.04 else text[0].upper() + text[1:]
    misrouted = rng.random() < 0.06
    return (rng.choice(teams) if misrouted else team), text


def write_requests(path: Path, count: int, rng: random.Random) -> None:
    path.write_text("".join("\t".join(request(rng)) + "\n" for _ in range(count)), encoding="utf-8")


if __name__ == "__main__":
    write_requests(DATA / "train.tsv", 1200, random.Random(61))
    write_requests(DATA / "test.tsv", 200, random.Random(62))
