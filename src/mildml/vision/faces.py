"""From a photo's pixels to its faces and their vectors."""

import platform
from collections.abc import Sequence
from functools import cache

from mildml.errors import MildMLError
from mildml.geometry import Box, pair_boxes
from mildml.vision.align import aligned_crop, crop_reduction
from mildml.vision.face import Detection, Face, Method, Photo
from mildml.vision.models import Features
from mildml.vision.search import first_reduction, search_box

# A face that the first look shows at this share of the crop's resolution is not decoded again.
_ENOUGH_DETAIL = 0.5


@cache
def load_method(features: Features) -> Method:
    if features.detector and features.recogniser:
        from mildml.vision.sface import SFace

        paths = features.detector, features.recogniser
        if not all(path.is_file() for path in paths):
            raise MildMLError(
                f"The sface models are not in {features.detector.parent} on {platform.node()}. "
                "On a cluster, give --models a folder that every machine sees."
            )
        return SFace(*paths)
    from mildml.vision.sift import Sift

    return Sift()


def describe_faces(
    photo: Photo, detections: list[Detection], method: Method, required: Sequence[Box] = ()
) -> list[Face]:
    """The detected faces, then one for each of the `required` boxes that the detector missed."""
    faces = _describe(photo, detections, method)
    frame = Box(0, 0, photo.width, photo.height)
    for box in required:
        if box.shared_area(frame) and not pair_boxes([box], [face.box for face in faces]):
            faces.append(face_in_box(photo, box, method))
    return faces


def face_in_box(photo: Photo, box: Box, method: Method) -> Face:
    return _describe(photo, [search_box(photo, box, method)], method)[0]


def _describe(photo: Photo, detections: list[Detection], method: Method) -> list[Face]:
    at_hand = first_reduction(photo)
    reductions = [
        max(crop_reduction(d.landmarks), min(crop_reduction(d.landmarks, _ENOUGH_DETAIL), at_hand))
        for d in detections
    ]
    faces = {}
    # Finest first, so that one more decoding serves them all.
    for i in sorted(range(len(detections)), key=reductions.__getitem__):
        crop = aligned_crop(photo, detections[i].landmarks, reductions[i])
        faces[i] = Face(*detections[i], method.describe(crop))
    return [faces[i] for i in sorted(faces)]
