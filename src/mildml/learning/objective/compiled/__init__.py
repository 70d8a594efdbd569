"""The parts of the objective that Numba compiles.

Bags of one size form blocks, and each pair of blocks is a tile that fits the processor's cache. Its
distances come from one matrix product, and no list of positive pairs ever exists.
"""
