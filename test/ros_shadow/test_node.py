import socket
from contextlib import ExitStack, closing

import pytest

from slip_control.errors import InputError
from slip_control.ros.shadow.ros1.node import Node
from slip_control.ros.shadow.ros1.rpc import call, own_host
from slip_control.ros.shadow.ros1.standard import FLOAT64, STRING
from slip_control.ros.shadow.ros1.wire import Connection
from support.ros1 import running_master, until


class Graph:
    def __init__(self, master, stack):
        self.master, self._stack = master, stack
        self.heard, self.complaints = [], []
        self.listener = self.node("/listener")
        self.source = self.listener.subscribe("/topic", STRING.name, lambda: self.heard.extend)
        self.listener.start()

    def node(self, name):
        made = Node(name, self.master.uri, "", lambda _, error: self.complaints.append(str(error)))
        return self._stack.enter_context(closing(made))

    def talker(self, codec=STRING):
        node = self.node("/talker")
        topic = node.advertise("/topic", codec)
        node.start()
        return node, topic

    def carries(self, topic, word):
        topic.publish(STRING.encode({"data": word}))
        return {"data": word} in self.heard


@pytest.fixture
def graph():
    with running_master() as master, ExitStack() as stack:
        yield Graph(master, stack)


def test_a_restarted_master_and_a_restarted_publisher(graph):
    node, topic = graph.talker()
    until(lambda: graph.carries(topic, "first"))
    graph.master.restart()
    until(lambda: graph.listener.registrations == 2)
    until(lambda: graph.carries(topic, "second"))
    assert topic.connection_count == 1
    node.close()
    _, topic = graph.talker()
    until(lambda: graph.carries(topic, "third"))


def test_broken_framing_costs_only_the_connection(graph):
    node, topic = graph.talker()
    until(lambda: graph.carries(topic, "before"))
    topic.publish(bytes(70_000))
    until(lambda: graph.carries(topic, "after"))
    assert "claims 70000 bytes" in graph.complaints[0]

    _, host, port = call(node.uri, "requestTopic", "/test", "/topic", [["TCPROS"]])
    assert host == "127.0.0.1"
    with socket.create_connection((host, port)) as link:
        link.sendall(b"not a header")
    with socket.create_connection((host, port)) as link:
        connection = Connection(link)
        connection.send_header({"topic": "/topic", "md5sum": FLOAT64.md5})
        assert "error" in connection.receive_header()
    until(lambda: graph.carries(topic, "still"))


def test_the_wrong_type_is_named_and_a_namesake_takes_over(graph):
    first, _ = graph.talker(FLOAT64)
    until(lambda: "carries std_msgs/Float64" in graph.source.problem)
    graph.talker()
    until(lambda: first.shutdown_reason)


@pytest.mark.parametrize(
    ("uri", "host"),
    [("", ""), ("hand:11311", ""), ("http://hand:11311", ""), ("http://localhost:1", "0.0.0.0")],
)
def test_addresses_are_never_guessed(uri, host):
    with pytest.raises(InputError):
        own_host(uri, host)
