"""Writes a raw YUV 4:2:0 clip of a texture that drifts in a circle, so that it can be played over and over.

Usage: video_clip.py WIDTH HEIGHT
"""

import math
import random
import sys

FRAMES, RADIUS = 60, 20


def main() -> None:
    width, height = map(int, sys.argv[1:])
    grain = random.Random(1)
    texture = [
        bytes(int(120 + 70 * math.sin(x / 9) * math.cos(y / 13)) + grain.randrange(24) for x in range(width + 99))
        for y in range(height + 99)
    ]
    for frame in range(FRAMES):
        angle = 2 * math.pi * frame / FRAMES
        for y in range(height):
            # Bands of rows move by different amounts, which gives the motion search something to do.
            left = 50 + round((RADIUS + y // 24) * math.cos(angle))
            sys.stdout.buffer.write(texture[y + 50 + round(RADIUS * math.sin(angle))][left : left + width])
        sys.stdout.buffer.write(bytes([128]) * (width * height // 2))


if __name__ == "__main__":
    main()
