"""What the server itself writes into git is in the language of the card or the claim."""

import re


def test_a_dispute_over_a_chinese_card_adds_no_english(desk):
    desk.write("card", "商店/重试", body="失败后重试两次。")
    desk.act("dispute", "商店/重试", claim="只重试一次")
    desk.manage("商店")
    issue = desk.act("spawn", "商店/重试", position="p2")
    written = [issue.fields["question"], issue.positions[0].reasoning, issue.positions[1].arguments[0].text]
    assert [text for text in written if not text or re.search("[a-z]{2}", text)] == []
