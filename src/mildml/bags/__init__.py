"""Bags of faces and their names: what learning and naming share."""
