"""A rigged 3D hand in any pose, drawn from above. The photographs of hands show few grips."""

import json
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from datasets.chance import pick
from vision.media.frames import Image

# The joints of a WebXR hand: the wrist, then each digit from its base to its tip.
THUMB, FINGERS = range(1, 5), [range(first, first + 5) for first in (5, 10, 15, 20)]
CARD_METRES = 0.088
# How far each finger is curled, from the index finger on; 1 is a fist.
GRIPS = [(0.1, 0.1, 0.1, 0.1), (0.3, 0.3, 0.35, 0.4), (0.4, 0.5, 0.7, 0.8), (0.15, 0.8, 0.9, 0.9), (0.8,) * 4]
_TYPES = {5121: np.uint8, 5123: np.uint16, 5126: np.float32}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}


@dataclass(frozen=True)
class Rig:
    """In the wrist's frame, in metres: the fingers point along -z, and the back of the hand faces +y."""

    points: Image
    normals: Image
    triangles: Image
    pulls: Image  # of each joint on each point
    joints: Image  # each one's frame

    @classmethod
    def load(cls, path: Path) -> "Rig":
        """From a binary glTF file."""
        content = path.read_bytes()
        end = 20 + int.from_bytes(content[12:16], "little")
        scene = json.loads(content[20:end])

        def read(number: int) -> Image:
            field = scene["accessors"][number]
            start, width = scene["bufferViews"][field["bufferView"]]["byteOffset"], _WIDTHS[field["type"]]
            numbers = np.frombuffer(
                content, _TYPES[field["componentType"]], field["count"] * width, end + 8 + start
            )
            return numbers.reshape(-1, width)

        mesh = scene["meshes"][0]["primitives"][0]
        points, normals, bones, weights = (
            read(mesh["attributes"][name]) for name in ("POSITION", "NORMAL", "JOINTS_0", "WEIGHTS_0")
        )
        unbind = read(scene["skins"][0]["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        turn, shift = unbind[0, :3, :3].T, unbind[0, :3, 3]
        pulls = (np.eye(len(unbind))[bones] * weights[..., None]).sum(axis=1)
        triangles = read(mesh["indices"]).reshape(-1, 3)
        return cls(points @ turn + shift, normals @ turn, triangles, pulls, unbind[0] @ np.linalg.inv(unbind))

    def posed(self, rng: Generator) -> tuple[Image, Image]:
        """The points and their normals."""
        moves = np.tile(np.eye(4), (len(self.joints), 1, 1))
        curls, spread = np.add(pick(rng, GRIPS), rng.normal(0, 0.08, 4)), rng.uniform(-0.08, 0.12)
        bends = [(THUMB, np.array([0.5, 0.5, 0.6]) * rng.uniform(-0.4, 1), rng.normal(0, 0.25))]
        for number, (finger, curl) in enumerate(zip(FINGERS, curls, strict=True)):
            bends.append(
                (finger[1:], curl * np.array([rng.uniform(0.8, 1.6), 1.6, 0.9]), spread * (1.5 - number))
            )
        for digit, angles, sideways in bends:
            for joint, angle in zip(digit, angles, strict=False):
                turn = np.eye(4)
                turn[:3, :3] = _turn(-angle, sideways * (joint == digit[0]), 0)
                moves[joint : digit.stop] @= self.joints[joint] @ turn @ np.linalg.inv(self.joints[joint])
        blended = np.tensordot(self.pulls, moves, 1)
        points, normals = (
            np.einsum("nij,nj->ni", blended[:, :3, :3], each) for each in (self.points, self.normals)
        )
        return points + blended[:, :3, 3], normals


def draw_jointed(
    rng: Generator, rig: Rig, skin: Image, size: tuple[int, int], card: float
) -> tuple[Image, int]:
    """A BGRA sprite with its fingers up, in which a card would be `card` pixels long, and its wrist's row."""
    points, normals = rig.posed(rng)
    roll = _turn(0, 0, rng.normal(0, 0.45) if rng.random() < 0.6 else rng.uniform(-np.pi, np.pi))
    dip = _turn(rng.normal(-0.1, 0.3), rng.normal(0, 0.15), 0)
    of_hand = np.clip(-rig.points[:, 2:] / 0.03, 0, 1)
    points = (points + of_hand * (points @ dip.T - points)) @ roll.T
    normals = normals @ roll.T
    # The model ends just behind the wrist, so its last ring is drawn out into a forearm.
    last_ring = rig.points[:, 2] > rig.points[:, 2].max() - 0.012
    normals[last_ring] = (points[last_ring] - points[last_ring].mean(axis=0)) * (1, 1, 0)
    points[last_ring] += 0.9 * normals[last_ring] + (0, 0, 0.6)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-6

    pixels = points[:, ::2] * card / CARD_METRES
    wrist = 4 - pixels[:, 1].min()
    pixels += (size[0] / 2, wrist)
    lamp = np.array([rng.normal(0, 0.5), 1, rng.normal(0, 0.5)])
    contrast = rng.uniform(0.3, 0.7)
    light = 1.08 - contrast + contrast * np.maximum(normals @ lamp / np.linalg.norm(lamp), 0)
    light *= 1 + 2.5 * np.clip(points[:, 1] - 0.01, -0.08, 0)  # what lies lower is in the hand's own shadow
    colours = (light[rig.triangles].mean(axis=1)[:, None] * skin).clip(0, 255).tolist()
    corners = (pixels[rig.triangles] * 8).astype(np.int32)
    image = np.zeros((size[1], size[0], 4), np.uint8)
    image[..., :3] = skin * 0.7
    facing_up = np.flatnonzero(normals[rig.triangles, 1].max(axis=1) > 0)
    for number in facing_up[np.argsort(points[rig.triangles[facing_up], 1].mean(axis=1))]:
        cv2.fillConvexPoly(image, corners[number], (*colours[number], 255), cv2.LINE_8, 3)
    return cv2.blur(image, (3, 3)), int(wrist)


def _turn(x: float, y: float, z: float) -> Image:
    return np.asarray(cv2.Rodrigues(np.array([x, y, z], float))[0])
