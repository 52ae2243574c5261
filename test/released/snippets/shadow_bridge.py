from contextlib import closing
from pathlib import Path

from slip_control.stand_in.log import read_log
from slip_control.stand_in.master import Master
from slip_control.stand_in.remote import StandIn

log = Path("stand_in.jsonl")
with closing(Master()) as master, closing(StandIn(master.uri, ["--seed", "3"], log)) as hand:
    hand.inject("stall 0.5")
    master.restart()
print(read_log(log).targets)
