#!/usr/bin/python3
"""Draws a two-dimensional .npy file as a PNG, from dark for its least value to light for its greatest."""

import argparse
import struct
import zlib
from pathlib import Path

import numpy as np

COLOURS = np.array([[20, 24, 82], [32, 110, 170], [70, 190, 170], [250, 240, 130]])
LEAST_WIDTH = 280


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("array", type=Path)
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()

    values = np.load(options.array)
    if values.ndim != 2 or values.size == 0 or not np.isfinite(values).all():
        parser.error("the array must have two axes, and finite values")
    levels = np.interp(values, [values.min(), values.max()], [0, 255]).astype(np.uint8)
    zoom = -(-LEAST_WIDTH // values.shape[1])
    pixels = levels.repeat(zoom, axis=0).repeat(zoom, axis=1)
    palette = np.array([np.interp(np.arange(256), np.linspace(0, 255, len(COLOURS)), part) for part in COLOURS.T])
    options.picture.write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 3, 0, 0, 0))
        + chunk(b"PLTE", palette.T.astype(np.uint8).tobytes())
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels), 9))
        + chunk(b"IEND", b"")
    )


if __name__ == "__main__":
    main()
