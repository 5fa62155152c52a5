"""Downloading one file, and going on from where an earlier try was cut off."""

import http.client
import re
import urllib.error
import urllib.request
from pathlib import Path
from typing import BinaryIO

from oxbow.studies.errors import say

TIMEOUT = 60  # seconds for which a server may be silent
VAIN_TRIES = 3  # in a row, that get no further than those before


class DownloadError(OSError):
    """What has arrived is kept for the next try."""


def starts_afresh(response: http.client.HTTPResponse, have: int) -> bool:
    """Whether the server sends the whole file, since it has changed or cannot send a part."""
    if response.status != http.client.PARTIAL_CONTENT:
        return True
    if not response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
        raise DownloadError("the server sent another part than was asked for")
    return False


def receive(response: http.client.HTTPResponse, file: BinaryIO) -> None:
    while block := response.read1(1 << 20):
        file.write(block)
    total = re.search(r"/(\d+)$", response.headers.get("Content-Range", ""))
    if response.length or (total and file.tell() < int(total[1])):
        raise ConnectionError("the connection was cut off")


def request_rest(address: str, file: BinaryIO, version: Path) -> None:
    """`version` notes which of the server's versions the file so far is of."""
    have = file.tell()
    headers = {"User-Agent": "oxbow-study"}
    if have > 0:
        headers["Range"] = f"bytes={have}-"
        if version.exists() and version.read_text():
            headers["If-Range"] = version.read_text()
    try:
        request = urllib.request.Request(address, headers=headers)
        response = urllib.request.urlopen(request, timeout=TIMEOUT)
    except urllib.error.HTTPError as error:
        if error.code != http.client.REQUESTED_RANGE_NOT_SATISFIABLE or have == 0:
            raise
        if error.headers.get("Content-Range") != f"bytes */{have}":
            file.truncate(file.seek(0))
            request_rest(address, file, version)
        return
    with response:
        if starts_afresh(response, have):
            file.truncate(file.seek(0))
            tag = response.headers.get("ETag", "W/")  # a weak one cannot vouch for a part
            version.write_text(
                response.headers.get("Last-Modified", "") if tag.startswith("W/") else tag
            )
        receive(response, file)


def version_note(partial: Path) -> Path:
    return partial.with_name(f"{partial.name}.version")


def download(address: str, partial: Path) -> None:
    """Completes the file `partial`. It tries again for as long as that gets it further."""
    with partial.open("ab") as file:
        furthest, vain = file.tell(), 0
        while True:
            say(f"downloading {address}" + (f" from byte {file.tell():,}" if file.tell() else ""))
            try:
                return request_rest(address, file, version_note(partial))
            except (OSError, http.client.HTTPException) as error:
                vain = 0 if file.tell() > furthest else vain + 1
                furthest = max(furthest, file.tell())
                is_final = isinstance(error, urllib.error.HTTPError) and error.code < 500
                if is_final or vain == VAIN_TRIES:
                    raise DownloadError(
                        f"{address}: {error}. Run this again to go on, or put the file into "
                        f"{partial.parent} yourself"
                    ) from error
