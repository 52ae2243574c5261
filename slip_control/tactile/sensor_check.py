"""Tries a user's sensor class once, so that a wrong type is named before the loop meets it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from slip_control.errors import InputError, shown
from slip_control.limits import CHANNELS
from slip_control.plugins import describe, is_names
from slip_control.tactile.channel_sensor import ChannelSensor
from slip_control.tactile.contact_state import ContactState
from slip_control.tactile.sensor import Sensor, SensorSetup
from slip_control.tactile.sensor_spec import SensorSpec


def check_names(kind: type[Sensor], spec: SensorSpec) -> None:
    """What the class says of itself: its `channels` and what it `provides`."""
    for name, ask in (("channels", kind.channels_of), ("provides", kind.provided_by)):
        with _users_code(spec, name):
            stated = getattr(kind, name, ())
            if not is_names(names := stated if isinstance(stated, str | None) else ask(spec)):
                raise TypeError(f"it must be a tuple or a set of names, not {shown(names)}")
    channels = kind.channels_of(spec)
    CHANNELS.check(len(channels), spec.name, "channels")
    if issubclass(kind, ChannelSensor) and not 0 < len(channels) == len(set(channels)):
        raise InputError(spec.name, "channels", "must name each column of a frame, once")


def check_sensor(setup: SensorSetup) -> None:
    """Build a spare one, and call the methods that no guard watches at each frame."""
    spec, pads = setup.spec, len(setup.pads)
    check_names(setup.kind, spec)
    with _users_code(spec, "__init__"):
        sensor = setup.build()
        if not hasattr(sensor, "baseline"):
            raise ValueError("it must call super().__init__(setup)")
    if isinstance(sensor, ChannelSensor):
        frame = np.zeros((pads, len(sensor.channels)))
        with _users_code(spec, "limits"):
            lowest, highest = (_numbers(one, frame.shape[1:]) for one in sensor.limits)
            if not (lowest < highest).all():
                raise ValueError("they must be the lowest value and the highest")
        with _users_code(spec, "noise"):
            _numbers(sensor.noise, frame.shape)
        with _users_code(spec, "digitise"):
            _require(sensor.digitise(frame), np.ndarray, lambda one: one.shape == frame.shape)
        with _users_code(spec, "vary_surface"):
            sensor.vary_surface(0.0, 1.0)
    if type(sensor).update is not ChannelSensor.update:
        with _users_code(spec, "update"):
            state = sensor.update(sensor.warm_up_frame(0.0, False), np.ones(pads, bool))
            _require(state, ContactState, lambda one: np.shape(one.normal_n) == (pads,))


@contextmanager
def _users_code(spec: SensorSpec, part: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(spec.name, part, f"cannot be used: {describe(error)}") from error


def _numbers(value: Any, shape: tuple[int, ...]) -> np.ndarray:
    if np.asarray(value).dtype.kind not in "fiu":
        raise TypeError(f"it must be a number, or one for each channel, not {shown(value)}")
    return np.broadcast_to(value, shape)


def _require(answer: Any, kind: type, fits: Callable[[Any], bool]) -> None:
    if not isinstance(answer, kind):
        raise TypeError(f"it must return {kind.__name__}, not {type(answer).__name__}")
    if not fits(answer):
        raise ValueError("what it returns has the wrong shape")
