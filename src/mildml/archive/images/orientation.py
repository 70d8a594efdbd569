"""The eight EXIF orientations, which say what to do to stored pixels to show them upright."""

# Mirror the stored columns, mirror the stored rows, then swap the axes.
STEPS = {
    1: (False, False, False),
    2: (True, False, False),
    3: (True, True, False),
    4: (False, True, False),
    5: (False, False, True),
    6: (False, True, True),
    7: (True, True, True),
    8: (True, False, True),
}
_AFTER_QUARTER_TURN = {1: 6, 6: 3, 3: 8, 8: 1, 2: 7, 7: 4, 4: 5, 5: 2}
_AFTER_MIRRORING = {1: 2, 2: 1, 3: 4, 4: 3, 5: 6, 6: 5, 7: 8, 8: 7}


def turned_orientation(orientation: int, turn: int) -> int:
    """The orientation that equals this one and then `turn` degrees clockwise."""
    for _ in range(turn // 90 % 4):
        orientation = _AFTER_QUARTER_TURN[orientation]
    return orientation


def mirrored_orientation(orientation: int) -> int:
    """The orientation that equals this one and then left exchanged with right."""
    return _AFTER_MIRRORING[orientation]
