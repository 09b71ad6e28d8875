"""Drape, our own method: bend one shape over the other, from many starts, and keep the best fit.

The shape that bends is the `cloth`, and the one that stays is the `form`. Lengths are in √area.
"""
