"""Turn and scale a face so that its landmarks fall on fixed places in a small square."""

import cv2
import numpy as np

from mildml.arrays import Vectors
from mildml.geometry import Box
from mildml.vision.face import Photo, Pixels

SIDE = 112
# Where ArcFace, and so SFace, was trained to expect the five landmarks.
TEMPLATE = np.array(
    [
        [38.2946, 51.6963],
        [73.5318, 51.5014],
        [56.0252, 71.7366],
        [41.5493, 92.3655],
        [70.7299, 92.2041],
    ],
    np.float32,
)
# Where they fall in the box of a frontal face, as shares of its width and height.
_LANDMARKS_IN_BOX = np.array([[0.27, 0.39], [0.73, 0.39], [0.5, 0.58], [0.3, 0.74], [0.7, 0.74]])
_TEMPLATE_POINTS = TEMPLATE @ np.array([1, 1j])
_CORNERS = SIDE * np.array([0, 1, 1j, 1 + 1j])


def typical_landmarks(box: Box) -> Vectors:
    return np.asarray(_LANDMARKS_IN_BOX * box[2:] + box[:2], np.float32)


def crop_reduction(landmarks: Vectors, spare: float = 1.0) -> int:
    """The largest power of two by which the photo can shrink and still fill the crop.

    With `spare` below 1 it need only give that share of the crop's resolution.
    """
    zoom, _ = _crop_to_photo(landmarks)
    return 1 << max(int(abs(zoom) / spare), 1).bit_length() - 1


def aligned_crop(photo: Photo, landmarks: Vectors, reduction: int | None = None) -> Pixels:
    """The face as (112, 112, 3) RGB, black where it reaches past the photo's edge."""
    reduction = reduction or crop_reduction(landmarks)
    size = np.array(photo.reduced_size(reduction))
    scale = size / (photo.width, photo.height)
    zoom, origin = _crop_to_photo((landmarks + 0.5) * scale - 0.5)
    corners = zoom * _CORNERS + origin
    points = np.stack([corners.real, corners.imag], axis=1)
    left, top = np.floor(points.min(axis=0) - 1).clip(0, size - 1).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=0) + 2).clip((left + 1, top + 1), size).tolist()
    window = photo.window(reduction, (left, top, int(right), int(bottom)))
    matrix = np.array(
        [[zoom.real, -zoom.imag, origin.real - left], [zoom.imag, zoom.real, origin.imag - top]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(window, matrix, (SIDE, SIDE), flags=flags), np.uint8)


def _crop_to_photo(landmarks: Vectors) -> tuple[complex, complex]:
    """Invert the similarity that best puts the landmarks on the template: z -> zoom z + origin."""
    points = landmarks @ np.array([1, 1j])
    centre, target = points.mean(), _TEMPLATE_POINTS.mean()
    centred = points - centre
    agreement = np.vdot(centred, _TEMPLATE_POINTS - target)
    zoom = complex(np.vdot(centred, centred) / agreement) if agreement else 1 + 0j
    return zoom, complex(centre - zoom * target)
