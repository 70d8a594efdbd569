"""The parts of the objective that Numba compiles."""
