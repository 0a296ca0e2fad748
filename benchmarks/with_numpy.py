"""The jobs in plain vectorised numpy: the definitions, on probabilities, in place where easy.

Tables are (utterance, world). `sweep` adds its settings as a last axis, which is the quickest way.
"""

import numpy as np


def power(p, cost, alpha):
    weight = p**alpha
    weight *= np.exp(-alpha * cost)
    return weight


def exp_log(p, cost, alpha):
    with np.errstate(divide="ignore"):
        utility = np.log(p) - cost
    utility *= alpha
    return np.exp(utility, out=utility)


# Two ways to write the speaker's weight. The benchmark times both and keeps the quicker.
SPELLINGS = [power, exp_log]


def listener(lexicon, prior, cost, alpha, depth=1, weight=power):
    table = lexicon * prior
    table /= table.sum(1, keepdims=True)
    for _ in range(depth):
        table = weight(table, cost[:, None], alpha)
        table /= table.sum(0)
        table *= prior
        table /= table.sum(1, keepdims=True)
    return table


def sweep(lexicon, prior, cost, alpha, weight):
    """`cost` is (utterance, setting). The literal listener is computed once."""
    tables = listener(lexicon[:, :, None], prior[:, None], cost, alpha, 1, weight)
    return np.moveaxis(tables, -1, 0)


def sweep_settings_first(lexicon, prior, cost, alpha):
    """The usual layout, (setting, utterance, world), whose short last axis slows numpy down."""
    literal = listener(lexicon, prior, None, None, depth=0)
    tables = exp_log(literal, cost[:, :, None], alpha[:, None, None])
    tables /= tables.sum(1, keepdims=True)
    tables *= prior
    tables /= tables.sum(2, keepdims=True)
    return tables


def lassiter_goodman(h, h_mass, theta, theta_mass, alpha, cost, weight):
    literal = (h > theta[:, None]) * h_mass
    literal /= literal.sum(1, keepdims=True)
    joint = weight(literal, cost, alpha)
    joint /= joint + weight(h_mass / h_mass.sum(), 0, alpha)  # "tall" against silence
    joint *= h_mass
    joint *= theta_mass[:, None]
    degree, threshold = joint.sum(0), joint.sum(1)
    return degree / degree.sum(), threshold / threshold.sum()
