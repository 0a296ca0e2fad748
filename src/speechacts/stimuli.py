"""The objects of the reference games, as SVG, for the book and the experiment alike.

An object is a body with features laid over it. Every feature has the same colour, so that no
colour word can stand in for the name that a nonce lacks.
"""

import html
import zlib
from collections.abc import Iterable, Mapping

import numpy as np

from .kernel import Array

WIDTH, HEIGHT = 160, 220
INK, CLOTH, TRIM = "#263445", "#8B3FA0", "#FFE3B3"
PEN = f'stroke="{INK}" stroke-width="2" stroke-linejoin="round" stroke-linecap="round"'


def _ground(sky: str, land: str) -> str:
    return (
        f'<rect width="160" height="220" rx="14" fill="{sky}" stroke="none"/>'
        f'<path d="M0 184Q45 170 90 180T160 176V206q0 14-14 14H14q-14 0-14-14Z" fill="{land}" '
        f'stroke="none"/><ellipse cx="80" cy="201" rx="48" ry="7" fill="{INK}" opacity=".14" '
        'stroke="none"/>'
    )


_EYES = f'<g fill="{INK}"><circle cx="69" cy="71" r="2.2"/><circle cx="91" cy="71" r="2.2"/></g>'
_FLAKES = [(18, 26), (40, 52), (14, 78), (128, 20), (144, 58), (122, 84), (12, 150), (148, 158)]

# The themes share one build (head, neck, belly), so that every feature fits every body.
BODIES = {
    "snowman": _ground("#BBD9EE", "#F2F8FC")
    + "".join(f'<circle cx="{x}" cy="{y}" r="2" fill="#fff" stroke="none"/>' for x, y in _FLAKES)
    + '<path d="M42 136 14 112m10 9-13 2m13-2-1-14M118 136l28-24m-10 9 13 2m-13-2 1-14" '
    'stroke="#6B4A2F" stroke-width="3.5" fill="none"/>'
    '<circle cx="80" cy="151" r="51" fill="#fff"/><circle cx="80" cy="76" r="31" fill="#fff"/>'
    '<path d="m79 76 19 6-19 2q-3-4 0-8Z" fill="#F4B942" stroke-width="1.4"/>'
    '<path d="M67 88q12 11 25 1" fill="none" stroke-width="3" stroke-dasharray=".1 6.6"/>' + _EYES,
    "robot": _ground("#F8E3C5", "#E8C394")
    + '<g fill="#9AA9B8"><rect x="54" y="186" width="19" height="16" rx="4"/>'
    '<rect x="87" y="186" width="19" height="16" rx="4"/>'
    '<rect x="17" y="118" width="15" height="50" rx="7"/>'
    '<rect x="128" y="118" width="15" height="50" rx="7"/>'
    '<rect x="43" y="66" width="74" height="18" rx="5"/><path d="M68 98h24v12H68Z"/></g>'
    '<g fill="#EEF3F7"><rect x="33" y="107" width="94" height="85" rx="18"/>'
    '<rect x="50" y="48" width="60" height="53" rx="13"/></g>'
    '<g fill="#fff"><circle cx="69" cy="71" r="6"/><circle cx="91" cy="71" r="6"/></g>'
    '<path d="M69 85h22v6H69Zm7 0v6m8-6v6" fill="#fff" stroke-width="1.5"/>' + _EYES,
    "bear": _ground("#D5EBD3", "#A5D09F")
    + '<g fill="#D9B385"><circle cx="51" cy="57" r="11"/><circle cx="109" cy="57" r="11"/>'
    '<ellipse cx="32" cy="136" rx="12" ry="25" transform="rotate(32 32 136)"/>'
    '<ellipse cx="128" cy="136" rx="12" ry="25" transform="rotate(-32 128 136)"/>'
    '<ellipse cx="50" cy="194" rx="18" ry="10"/><ellipse cx="110" cy="194" rx="18" ry="10"/>'
    '<circle cx="80" cy="150" r="48"/><circle cx="80" cy="76" r="31"/></g>'
    '<g fill="#F7E9D2" stroke="none"><circle cx="80" cy="158" r="36"/>'
    '<ellipse cx="80" cy="87" rx="14" ry="11"/></g>'
    f'<path d="M76 81h8l-4 4Z" fill="{INK}"/>'
    '<path d="M80 85v3m-6 2q4 3 6-2q2 5 6 2" fill="none" stroke-width="1.5"/>' + _EYES,
}

CLOTHES = {
    "hat": f'<path d="M60 50 57 17q23-8 46 0l-3 33Z" fill="{CLOTH}"/>'
    f'<path d="M59 38h42l-1 10H60Z" fill="{TRIM}"/>'
    f'<rect x="46" y="46" width="68" height="9" rx="4.5" fill="{CLOTH}"/>',
    "scarf": f'<path d="m98 104 17 30 13-8-17-27Z" fill="{CLOTH}"/>'
    f'<path d="m112 122 9-5" stroke="{TRIM}" stroke-width="3"/>'
    '<path d="m118 133 3 5m2-8 3 5m1-8 3 5"/>'
    f'<path d="M51 96q29 13 58 0q6 6 2 13q-31 14-62 0q-4-7 2-13Z" fill="{CLOTH}"/>'
    f'<path d="m63 103-2 8m19-6v8m17-10 2 8" stroke="{TRIM}" stroke-width="3"/>',
    "glasses": f'<g fill="none" stroke="{CLOTH}" stroke-width="3"><circle cx="68" cy="71" r="9"/>'
    '<circle cx="92" cy="71" r="9"/><path d="M77 70h6M59 69l-8-2m50 2 8-2"/></g>',
}


# Edges, each as eight corners within a fifth of a circle: angles, then radii, in hundredths.
_PLAIN_EDGES = [
    [(-50, -36, -22, -8, 8, 22, 36, 50), (86, 94, 99, 100, 100, 99, 94, 86)],  # bulge
    [(-56, -46, -32, -12, 12, 32, 46, 56), (66, 54, 44, 38, 38, 44, 54, 66)],  # scoop
    [(-50, -36, -22, -8, 8, 22, 36, 50), (64, 60, 57, 56, 56, 57, 60, 64)],  # flat
    [(-45, -28, -10, 8, 24, 38, 50, 55), (66, 66, 68, 73, 81, 92, 106, 88)],  # wedge
]
_FANCY_EDGES = [
    [(-50, -15, -20, -55, 0, 55, 20, 20), (88, 88, 66, 52, 38, 52, 66, 88)],  # bay
    [(-45, -45, -15, -15, 10, 10, 45, 52), (55, 72, 72, 88, 88, 102, 102, 80)],  # steps
    [(-50, -30, -34, -8, -8, 14, 16, 46), (95, 95, 58, 56, 92, 92, 60, 64)],  # slots
    [(-50, -34, -18, -2, 14, 30, 44, 54), (98, 74, 98, 74, 98, 74, 94, 84)],  # teeth
]


def outline(seed: int, strangeness: float = 1.0) -> Array:
    """Points on a closed curve within the unit circle: a star at 0, a seeded nonce shape at 1.

    The nonce joins three plain edges and two fancy ones in a random order, and is squashed a
    little. It has no symmetry, no repeated part, and no limbs that would make it an animal.
    """
    rng = np.random.default_rng(seed)
    notch = np.exp(-0.2j * np.pi)
    ray = np.interp(np.arange(9), [0, 4, 9], [0.42 * notch, 1, 0.42 / notch])
    kinds = [*rng.permutation(_PLAIN_EDGES)[:3], *rng.permutation(_FANCY_EDGES)[:2]]
    sides = []
    for angles, radii in rng.permutation(kinds) / 100:
        edge = radii * np.exp(1j * angles)
        sides.append([0.78 * notch, *(edge[::-1].conj() if rng.random() < 0.5 else edge)])
    turns = np.exp(2j * np.pi * np.arange(5) / 5)[:, None]
    star, nonce = (turns * ray).ravel(), (turns * sides).ravel()
    nonce += 0.1 * np.exp(2j * np.pi * rng.random()) * nonce.conj()
    curve = -1j * ((1 - strangeness) * star + strangeness * nonce / abs(nonce).max())
    return np.column_stack([curve.real, curve.imag])


def feature(name: str, seed: int = 0, strangeness: float = 1.0) -> str:
    """SVG elements for one feature. Each nonce name and seed has a shape of its own."""
    if name in CLOTHES:
        return CLOTHES[name]
    if not name.startswith("nonce"):
        raise ValueError(f"cannot draw {name!r}; choose from {list(CLOTHES)} or start with 'nonce'")
    seed = zlib.crc32(f"{name} {seed}".encode())

    def polygon(points: Array, paint: str) -> str:
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in points + (80, 158))
        return f'<polygon points="{corners}" {paint}/>'

    # The inlay makes it a made thing, like the hat with its band, and not a stain.
    inlay = polygon(11 * strangeness * outline(seed + 1)[4::8], f'fill="{TRIM}" stroke="none"')
    return polygon(39 * outline(seed, strangeness), f'fill="{CLOTH}" stroke-width="1.6"') + inlay


def figure(
    features: Iterable[str], theme: str = "snowman", seed: int = 0, strangeness: float = 1.0
) -> str:
    """SVG elements for one object, on a card of WIDTH x HEIGHT."""
    if theme not in BODIES:
        raise ValueError(f"unknown theme {theme!r}; choose from {list(BODIES)}")
    names = sorted(features)
    if sum(name.startswith("nonce") for name in names) > 1:
        raise ValueError(f"an object has room for one nonce feature, but this one has {names}")
    worn = "".join(feature(name, seed, strangeness) for name in names)
    return f"<g {PEN}>{BODIES[theme]}{worn}</g>"


def shape(colour: str, form: str) -> str:
    """SVG elements for a card with a blue or green square or circle."""
    fill = {"blue": "#1F63C6", "green": "#8FD16A"}[colour]
    radius = {"square": 3, "circle": 48}[form]
    return (
        '<rect width="160" height="220" rx="14" fill="#EEF1F5"/>'
        f'<rect x="32" y="62" width="96" height="96" rx="{radius}" fill="{fill}" {PEN}/>'
    )


def row(cards: Mapping[str, str]) -> str:
    """An SVG document with cards side by side, each over its label."""
    step, parts = WIDTH + 12, []
    for i, (label, card) in enumerate(cards.items()):
        parts.append(
            f'<g transform="translate({i * step})">{card}'
            '<rect y="226" width="160" height="24" rx="12" fill="#E3E9F0"/>'
            f'<text x="80" y="243" text-anchor="middle" font-family="sans-serif" font-size="14" '
            f'fill="{INK}">{html.escape(label)}</text></g>'
        )
    width = len(cards) * step - 12
    size = f'width="{width}" height="250" viewBox="0 0 {width} 250"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{"".join(parts)}</svg>'


def scene(display: Mapping[str, Iterable[str]], theme: str = "snowman", seed: int = 0) -> str:
    """An SVG document for {referent: features}."""
    return row({label: figure(has, theme, seed) for label, has in display.items()})
