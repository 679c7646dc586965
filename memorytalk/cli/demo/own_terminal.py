"""Play two scripted conversations as if the demo's user had them in their own terminal, outside any work (task).

In the first, the user corrects the agent, and the correction is stored as an instruction for later agents. In the
second, a new agent receives that instruction and writes a file. `fill` in `__main__` runs this module in the example's
repository, and then commits the file.
"""

import os
from pathlib import Path

from memorytalk.base.environment import OUR_MARKER
from memorytalk.cli.demo.scripted_agent import AGENT, DISCLAIMER, ScriptedConversation
from memorytalk.client import Client

FILE = "refunds.py"
# This line of `_REFUNDS` obeys the instruction. The demo suggests that the user look up why it was written.
LINE = f"{FILE}:9"

_CORRECTION = "No. Never log a card number here. Log the order id instead."
_REFUNDS = '''\
"""Refunding an order through the payment provider."""

import logging

log = logging.getLogger(__name__)


def refund(provider, order, cents):
    log.info("Refunding %d cents of order %s", cents, order)
    return provider(order, -cents)
'''


def correct_an_agent(api: Client) -> None:
    conversation = ScriptedConversation(api.connection.home.path)
    conversation.ask("How could support trace a customer's payment in our logs?")
    conversation.say(f"{DISCLAIMER} I would log the card number with each call to the provider.", last=True)
    conversation.ask(_CORRECTION)
    conversation.remember(api, "Identify a payment in logs by its order id, never by card number.", quote=_CORRECTION)
    conversation.say("Understood. I have stored that as an instruction, so the next agent will know.", last=True)


def add_refunds(api: Client) -> None:
    conversation = ScriptedConversation(api.connection.home.path)
    conversation.ask("Add refunds, and log each one so that support can trace it.")
    conversation.say(f"{DISCLAIMER} You have said before that a card number must never be logged.")
    conversation.create(Path(FILE).resolve(), _REFUNDS)
    conversation.say("I added `refund`. It logs the order id, and takes the amount in cents.", last=True)


if __name__ == "__main__":
    os.environ[OUR_MARKER] = AGENT
    correct_an_agent(Client())
    add_refunds(Client())
