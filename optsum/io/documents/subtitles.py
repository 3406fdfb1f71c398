"""What is said in SRT and WebVTT subtitles, by webvtt-py."""

import re
from io import StringIO

from optsum.errors import InputError
from optsum.io.sources import check_size
from optsum.text.lines import rejoined

MAX_SUBTITLES_BYTES = 16 << 20
_NOT_SPEECH = re.compile(r"\[[^\[\]]*\]|\{\\[^{}]*\}|[♪♫]|\([A-Z ]+\)")
_NEW_SPEAKER = re.compile(r"(?:[-–—]|>>+)(?!\d)\s*")


def subtitles_text(source: str, kind: str) -> str:
    """A paragraph for each turn, joined across cues, without the notes of sounds."""
    import webvtt

    check_size(len(source), MAX_SUBTITLES_BYTES, "subtitles")
    try:
        cues = webvtt.from_buffer(StringIO(source.lstrip()), format=kind)
    except webvtt.WebVTTError as error:
        raise InputError(f"not readable as subtitles: {error}") from None
    turns: list[list[str]] = [[]]
    last = voice = None
    for cue in cues:
        if cue.voice and cue.voice != voice:
            voice = cue.voice
            turns.append([])
        for line in _NOT_SPEECH.sub("", cue.text).split("\n"):
            line = " ".join(line.split())
            if not line or line == last:  # rolling captions show each line twice
                continue
            last = line
            if mark := _NEW_SPEAKER.match(line):
                turns.append([])
                line = line[mark.end() :]
            if line:
                turns[-1].append(line)
    return "\n\n".join(rejoined([turn for turn in turns if turn]))
