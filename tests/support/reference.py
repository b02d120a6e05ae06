"""Fuzzy ART and fuzzy ARTMAP in plain NumPy and exact fractions, on samples that are cells."""

from fractions import Fraction

import numpy as np


class Reference:
    def __init__(self, full, vigilance=0.0, alpha=0.0, beta=1.0, choice="weber", tracking="MT+"):
        self.full, self.choice, self.tracking = full, choice, tracking
        self.vigilance, self.alpha, self.beta = map(Fraction, (vigilance, alpha, beta))
        self.weights, self.labels = [], []

    def coded(self, x):
        return np.concatenate([x, self.full - x]).astype(np.int64)

    def score(self, a, w):
        overlap, norm, total = int(np.minimum(a, w).sum()), int(w.sum()), int(a.sum())
        if self.choice == "weber":
            # The core counts alpha in 1/65536 of a range, taking 32768 or 256 cells for a range.
            return overlap / (self.alpha * (self.full + 1) + norm)
        if self.choice == "limit":
            return 1 + norm if overlap == norm else Fraction(overlap, norm)
        return overlap - norm - self.alpha * (total - norm)

    def ranked(self, a):
        return sorted(range(len(self.weights)), key=lambda j: -self.score(a, self.weights[j]))

    def learn(self, x, label=None):
        a = self.coded(x)
        least = self.vigilance * int(a.sum())
        for j in self.ranked(a):
            w = self.weights[j]
            overlap = int(np.minimum(a, w).sum())
            if overlap < least:
                continue
            if label is None or self.labels[j] == label:
                w -= np.ceil(float(self.beta) * (w - np.minimum(a, w))).astype(np.int64)
                return
            least = overlap + 1 if self.tracking == "MT+" else overlap - int(a.sum()) // 1000
        self.weights.append(a)
        self.labels.append(len(self.labels) if label is None else label)

    def predict(self, x):
        return self.labels[self.ranked(self.coded(x))[0]]

    def boxes(self):
        """(category, low or high, feature)"""
        low, above = np.split(np.array(self.weights), 2, axis=1)
        return np.stack([low, self.full - above], axis=1)
