"""Photos and XMP packets for the archive's tests."""

import json
import re
import subprocess

from PIL import Image

from mildml.archive.metadata.photo import read_metadata
from mildml.archive.metadata.written import Written, without_ours
from mildml.archive.scan import scan_photos
from mildml.archive.writing.editing import Names
from mildml.archive.writing.embed import plan_embedding
from mildml.archive.writing.sidecar import plan_sidecar

# Typed out, with unusual prefixes, so that the tests do not share the reader's table.
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description r:about=""
 xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:xap="http://ns.adobe.com/xap/1.0/"
 xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" xmlns:own="http://example.org/own/"
 xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:a="http://ns.adobe.com/xmp/sType/Area#"
 xmlns:s="http://ns.adobe.com/xap/1.0/sType/Dimensions#" {attributes}>{body}</r:Description>
</r:RDF></x:xmpmeta>"""


def packet(body="", attributes=""):
    return PACKET.format(body=body, attributes=attributes).encode()


def description(text):
    return f'<d:description><r:Alt><r:li xml:lang="x-default">{text}</r:li></r:Alt></d:description>'


def bag(name, *values):
    return f"<{name}><r:Bag>{''.join(f'<r:li>{v}</r:li>' for v in values)}</r:Bag></{name}>"


def region(name, x, y, w=0.2, h=0.2, kind="Face"):
    named = f'm:Name="{name}"' if name else ""
    area = f'<m:Area a:x="{x}" a:y="{y}" a:w="{w}" a:h="{h}" a:unit="normalized"/>'
    return f'<r:Description {named} m:Type="{kind}">{area}</r:Description>'


def regions(*items, size=(200, 100)):
    applied = f'<m:AppliedToDimensions s:w="{size[0]}" s:h="{size[1]}" s:unit="pixel"/>'
    return f'<m:Regions r:parseType="Resource">{applied}{bag("m:RegionList", *items)}</m:Regions>'


def photo(path, orientation=1, image=None, **options):
    """A photo whose stored pixels are 200 by 100."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if orientation != 1:
        options["exif"] = Image.Exif()
        options["exif"][274] = orientation
    (image or Image.new("RGB", (200, 100), "grey")).save(path, **options)
    return path


def companions(path):
    return next(p.companions for p in scan_photos(path.parent).photos if p.path == path.name)


def read(path):
    return read_metadata(path.parent, path.name, companions(path))


def write_tags(exiftool, *arguments):
    command = [exiftool, "-q", "-overwrite_original", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def read_tags(exiftool, *paths):
    command = [exiftool, "-json", "-struct", "-n", *map(str, paths)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


class Export:
    """Exports one photo again and again, keeping the log as a project does."""

    def __init__(self, path):
        self.path, self.log = path, Written()
        self.sidecar = path.with_name(path.name + ".xmp")

    def __call__(self, *faces, embed=False, turn=0):
        arguments = self.path.parent, self.path.name, companions(self.path)
        names = Names(faces, self.log, turn=turn)
        if embed:
            change = plan_embedding(*arguments, names, self.path.parent / ".backups")
        else:
            change = plan_sidecar(*arguments, names)
        self.log = Written.from_json((self.log | change.written).to_json())
        change.apply()
        return change

    def evidence(self):
        metadata = without_ours(read(self.path), self.log)
        return [found.name for found in metadata.regions], metadata.people, metadata.keywords

    def drop_custom_fields(self):
        text = re.sub(r"<mildml:(\w+).*?</mildml:\1>", "", self.sidecar.read_text())
        self.sidecar.write_text(text)
