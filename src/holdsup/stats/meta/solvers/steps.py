"""Newton steps for kernels: safe where the curvature has the wrong sign, and kept within linear constraints."""

import math

import numpy as np

from holdsup.compiled import jitable
from holdsup.stats.meta.weighted import Floats, back_substitute, dot, orthogonalise

SLACK = 1e-10


@jitable
def newton_step(curvature: Floats, gradient: Floats, factor: Floats, step: Floats) -> None:
    """Solve curvature × step = gradient, with the least ridge that makes it positive definite. Leaves R in `factor`."""
    size = len(gradient)
    largest = 1e-100
    for a in range(size):
        for b in range(size):
            largest = max(largest, abs(curvature[a, b]))
    ridge = 0.0
    while not _cholesky(curvature, gradient, ridge, factor) and ridge < 4 * size * largest:
        ridge = max(4 * ridge, 1e-12 * largest)
    if ridge > 0:  # the least ridge can leave a nearly singular matrix
        _cholesky(curvature, gradient, 2 * ridge, factor)
    back_substitute(factor, size, step)


@jitable
def _cholesky(matrix: Floats, vector: Floats, ridge: float, r: Floats) -> bool:
    """R with R'R = matrix + ridge, and the solution of R'x = vector as one more column."""
    size = len(vector)
    for a in range(size):
        for b in range(a, size + 1):
            rest = vector[a] if b == size else matrix[a, b]
            for k in range(a):
                rest -= r[k, a] * r[k, b]
            if b > a:
                r[a, b] = rest / r[a, a]
            elif rest + ridge > 1e-14 * abs(matrix[a, a]):
                r[a, a] = math.sqrt(rest + ridge)
            else:
                return False
    return True


@jitable
def constrain(z: Floats, level: Floats, factor: Floats, step: Floats) -> bool:
    """Move a Newton step as little as its curvature allows, so that level + z'step >= 0. False if nothing does."""
    size, n = z.shape
    normals, room = np.empty((size, n)), np.empty(n)
    for i in range(n):
        room[i] = level[i]
    for a in range(size):
        for i in range(n):
            room[i] += z[a, i] * step[a]
            normals[a, i] = z[a, i]
        for k in range(a):
            share = factor[k, a]
            for i in range(n):
                normals[a, i] -= share * normals[k, i]
        shrink = 1 / factor[a, a]
        for i in range(n):
            normals[a, i] *= shrink
    shift = np.empty(size)
    feasible = _least_distance(normals, room, shift)
    for a in range(size):
        factor[a, size] += shift[a]
    back_substitute(factor, size, step)
    return feasible


@jitable
def _least_distance(normals: Floats, room: Floats, x: Floats) -> bool:
    """The shortest x with room + normals'x >= 0, by the dual active-set method of Goldfarb and Idnani."""
    size, n = normals.shape
    active, multipliers, shares = np.empty(size + 1, np.int64), np.empty(size + 1), np.empty(size)
    q, r = np.empty((size + 1, size)), np.empty((size + 1, size + 1))
    for a in range(size):
        x[a] = 0.0
    count, adding = 0, False
    for _ in range(50 * size + 50):
        if not adding:
            worst, least = 0, room[0]
            for i in range(n):
                if room[i] < least:
                    worst, least = i, room[i]
            if least >= -SLACK:
                return True
            active[count], multipliers[count], adding = worst, 0.0, True
        for k in range(count + 1):
            for a in range(size):
                q[k, a] = normals[a, active[k]]
        whole = dot(q, count, q, count)
        orthogonalise(q, r, count)
        back_substitute(r, count, shares)
        new = dot(q, count, q, count)
        length, leaving = -room[active[count]] / new if new > 1e-20 * whole else math.inf, -1
        for k in range(count):
            if shares[k] > 1e-12 and multipliers[k] < length * shares[k]:
                length, leaving = multipliers[k] / shares[k], k
        if length == math.inf:
            return False
        for a in range(size):
            move = length * q[count, a]
            x[a] += move
            for i in range(n):
                room[i] += move * normals[a, i]
        for k in range(count):
            multipliers[k] -= length * shares[k]
        multipliers[count] += length
        if leaving < 0:
            count, adding = count + 1, False
        else:
            for k in range(leaving, count):
                active[k], multipliers[k] = active[k + 1], multipliers[k + 1]
            count -= 1
    return False
