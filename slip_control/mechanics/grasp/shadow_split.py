"""Each digit's share of a correction, from the gentlest forces that hold the object's weight."""

import numpy as np

from slip_control.mechanics.grasp import Contacts, ForceLimits, gentlest_forces, shadow_hand
from slip_control.robot.kinematics import chain
from slip_control.robot.shadow.description import BIOTAC_LINKS, joint_limits
from slip_control.robot.shadow.joints import COUPLED_J1, HAND_JOINTS, J2, JOINT_INDEX, JOINTS
from slip_control.tactile.biotac.frame import FINGERS, THUMB

PAD_RADIUS_M = 0.01
SKIN_N_M = 2500.0
FINGER_GAIN_NM_RAD, THUMB_GAIN_NM_RAD = 2.0, 8.0
_GAINS = np.array([FINGER_GAIN_NM_RAD] * THUMB + [THUMB_GAIN_NM_RAD])
_LEAST_PART = 0.055
"""Every digit keeps this part of the least grip that holds, so that it still feels slip."""
_LEAST_LEVER_M = 0.005
_STRAIGHT_RAD = 0.05
_UP = np.array([0.0, 0.0, 1.0])


def closing_shares(
    joints: np.ndarray, touching: np.ndarray, friction: float, *, load_n: float = 3.0
) -> np.ndarray | None:
    """Each digit's share of a correction, shape (5,): the largest is 1, and 0 if not touching.

    Equal closing would be all ones. It takes a few milliseconds, so call it once a grasp.

    Args:
        joints: Shape (30,), rad, with the arm standing on a level base.
        touching: Shape (5,), bool.
        friction: The loop's estimate.
        load_n: The weight to plan for. It matters only once a joint's torque is at its limit.

    Returns:
        None without a joint's position, the thumb and a finger, or forces that hold.
    """
    touching = np.asarray(touching, dtype=bool)
    joints = np.array(joints, dtype=float)
    joints[COUPLED_J1] = np.nan_to_num(joints[COUPLED_J1])
    opposed = touching[THUMB] and touching[:THUMB].any()
    if not (opposed and np.isfinite(joints).all() and 0 < friction < np.inf):
        return None
    contacts = estimated_contacts(joints, touching, friction)
    if contacts is None:
        return None
    links = [link for link, touches in zip(BIOTAC_LINKS, touching, strict=True) if touches]
    hand = shadow_hand(joints, contacts, links, frame="world")
    limits = ForceLimits(min_normal_n=_LEAST_PART * load_n / friction, hand=hand)
    forces = gentlest_forces(contacts, -load_n * _UP, limits)
    if not forces.feasible:
        return None

    # A digit must close by as much as its joints and its skin give way under its normal force.
    levers_m = np.einsum("ij,ijk->ik", contacts.normals, hand.jacobians[:, :3])
    closing_m = (levers_m * _closing_motions(joints)[touching]).sum(axis=1)
    give_m_n = levers_m**2 @ _posture_give() + closing_m**2 / _GAINS[touching] + 1 / SKIN_N_M
    useful = closing_m > _LEAST_LEVER_M
    if not useful.any():
        return None
    shares = np.zeros(len(FINGERS))
    shares[touching] = useful * forces.normal_n * give_m_n / np.maximum(closing_m, _LEAST_LEVER_M)
    return shares / shares.max()


def estimated_contacts(
    joints: np.ndarray, touching: np.ndarray, friction: float
) -> Contacts | None:
    """The touching pads' contacts in the world, on an object that is known only by where they are.

    Its centre is taken to lie midway between the thumb and the fingers. Held from the sides it is
    taken for an upright cylinder, and otherwise for a ball. None if the pads leave no room for one.
    """
    pads = np.array([chain("world", link).pose(joints)[:3, 3] for link in BIOTAC_LINKS])
    fingers = pads[:THUMB][touching[:THUMB]].mean(axis=0)
    across, centre = fingers - pads[THUMB], (fingers + pads[THUMB]) / 2
    inward = centre - pads[touching]
    if abs(across[2]) < np.hypot(*across[:2]):
        inward[:, 2] = 0
    lengths = np.linalg.norm(inward, axis=1, keepdims=True)
    if lengths.min() < PAD_RADIUS_M:
        return None
    normals = inward / lengths
    return Contacts(pads[touching] + PAD_RADIUS_M * normals, normals, friction, centre=centre)


def _closing_motions(joints: np.ndarray) -> np.ndarray:
    """How the joints turn per radian of each digit's closing, shape (5, 30)."""
    motions = np.eye(len(JOINTS))[J2]
    for digit, (j1, j2) in enumerate(zip(COUPLED_J1, J2, strict=False)):
        if joints[j1] > _STRAIGHT_RAD:
            j1_part = 1.0 if joints[j2] > joint_limits().upper[j2] - _STRAIGHT_RAD else 0.5
            motions[digit, [j1, j2]] = j1_part, 1 - j1_part
    return motions


def _posture_give() -> np.ndarray:
    """Radians per newton-metre of the digits' other joints, shape (30,)."""
    give = np.zeros(len(JOINTS))
    for name in HAND_JOINTS:
        if "WR" not in name:
            give[JOINT_INDEX[name]] = 1 / (
                THUMB_GAIN_NM_RAD if "TH" in name else FINGER_GAIN_NM_RAD
            )
    give[J2] = give[COUPLED_J1] = 0
    return give
