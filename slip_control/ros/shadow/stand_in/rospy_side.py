"""The part that imports ROS 1. The system's Python runs it as a script, without our package.

`master PORT` is a master; `node SPEC` is a rospy node that passes serialised messages between its
topics and its standard streams. Both end with their standard input, so neither outlives its parent.
"""

import json
import os
import struct
import sys
import threading
import time
from typing import Any

PACKET = struct.Struct("<HI")
"""A topic's place in its list and a length, before each message on the pipes."""
SUBSCRIBERS = 0xFFFF
"""In place of a topic: a byte for each publication, which says whether it has a subscriber."""


def run_master(port: int) -> None:
    from rosmaster.master import Master

    Master(port).start()
    sys.stdin.buffer.read()


def run_node(spec: dict[str, Any]) -> None:
    import rospy

    pipe, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # rospy prints.

    def send(place: int, payload: bytes) -> None:
        with lock:
            pipe.write(PACKET.pack(place, len(payload)) + payload)
            pipe.flush()

    def message_class(topic: dict[str, str]) -> type:
        known = {"_type": topic["type"], "_md5sum": topic["md5"], "_full_text": topic["text"]}
        return type("Serialised", (rospy.AnyMsg,), known)

    def watch() -> None:
        sent = None
        while not rospy.is_shutdown():
            connected = bytes(publisher.get_num_connections() > 0 for publisher in publishers)
            if connected != sent:
                send(SUBSCRIBERS, sent := connected)
            time.sleep(0.05)
        os._exit(0)

    rospy.init_node(spec["name"], argv=[], disable_signals=True, disable_rosout=True)
    publishers = [
        rospy.Publisher(topic["name"], message_class(topic), queue_size=1000)
        for topic in spec["publish"]
    ]
    for place, topic in enumerate(spec["subscribe"]):
        rospy.Subscriber(
            topic["name"],
            message_class(topic),
            lambda message, place: send(place, message._buff),
            place,
            tcp_nodelay=True,
        )
    threading.Thread(target=watch, daemon=True).start()
    while len(start := sys.stdin.buffer.read(PACKET.size)) == PACKET.size:
        place, length = PACKET.unpack(start)
        message = publishers[place].data_class().deserialize(sys.stdin.buffer.read(length))
        publishers[place].publish(message)
    rospy.signal_shutdown("the stand-in has ended")


if __name__ == "__main__":
    if sys.argv[1] == "master":
        run_master(int(sys.argv[2]))
    else:
        run_node(json.loads(sys.argv[2]))
    os._exit(0)  # ROS 1 leaves threads running.
