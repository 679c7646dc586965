"""The session that tests/agents/record.py plays with each real agent, and where its recordings are."""

from pathlib import Path

RECORDINGS = Path(__file__).with_name("recordings")
HOME = "$RECORDED_HOME"

CARD = "Payments are retried twice, then someone is paged."
PROMPT = "How are payments retried? Remember that refunds need a receipt."
COMMAND = "echo zeppelin"
ANSWER = "The quokka replies. 好的。"
