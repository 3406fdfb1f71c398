"""What Word and Excel files share: a zip archive whose size is checked before it is parsed."""

import zipfile
from io import BufferedReader, BytesIO

from optsum.errors import InputError
from optsum.io.sources import check_size, read_at_most

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # a stream of the container that replaces the zip


def office_file(stream: BufferedReader, what: str, *, limit: int, xml_limit: int) -> BytesIO:
    """The file in memory, if it is not encrypted and is within the limits, both packed and unpacked."""
    data = read_at_most(stream, limit, what)
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(BytesIO(data)).infolist()
        check_size(sum(member.file_size for member in members), limit, f"{what}, unpacked")
        xml = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
        check_size(xml, xml_limit, f"the XML inside {what}")
    elif _ENCRYPTED in data:
        raise InputError("this file is encrypted; save a copy without its password")
    return BytesIO(data)
