"""Folders that are another program's library: its previews are no photos, and it owns the rest."""

from pathlib import Path

_FROM_PHOTOS = "in Photos, choose File > Export > Export Unmodified Originals, with IPTC as XMP"
_FROM_ITS_PROGRAM = "export the photos from that program"
# By how the folder's name ends.
_WAYS_OUT = {
    **dict.fromkeys((".photoslibrary", ".photolibrary", ".migratedphotolibrary"), _FROM_PHOTOS),
    **dict.fromkeys((".aplibrary", ".migratedaplibrary", "iphoto library"), _FROM_PHOTOS),
    **dict.fromkeys((".lrlibrary", ".cocatalog", "photo booth library"), _FROM_ITS_PROGRAM),
    **dict.fromkeys((".fcpbundle", ".imovielibrary", ".theater"), _FROM_ITS_PROGRAM),
}


def library_notice(folder_name: str) -> str | None:
    """For a library, what it is and how to get photos out of it."""
    for ending, way_out in _WAYS_OUT.items():
        if folder_name.lower().endswith(ending):
            return f"it is another program's library; {way_out}"
    return None


def enclosing_library(path: Path) -> Path | None:
    return next((folder for folder in path.parents if library_notice(folder.name)), None)
