import pytest

from memorytalk.base.text import decode

TEXT = "网关超时之后只重试两次，然后通知值班的人。\nRetry twice, then page.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
def test_text_is_read_in_its_own_encoding(encoding):
    assert decode((TEXT * 5).encode(encoding)) == TEXT * 5


def test_utf8_that_speaks_of_another_encoding_is_still_utf8():
    text = f'Old pages have `<meta charset="gb18030">`.\n{TEXT}'
    assert decode(text.encode()) == text


def test_control_bytes_are_binary_although_they_are_valid_utf8():
    assert decode(bytes(range(1, 9)) * 50) is None
