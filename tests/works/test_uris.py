from urllib.parse import quote

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from memorytalk.errors import BadUri
from memorytalk.worklets.schemes import Opening, Schemes
from memorytalk.worklets.uris import Uri

NAMES = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"], exclude_characters="/"), min_size=1, max_size=20)
SCHEMES = Schemes({})


@given(name=NAMES)
@example(name="100% #1? 配置")
def test_a_directory_is_found_by_its_encoded_name_and_by_its_raw_one(tmp_path, name):
    folder = tmp_path.resolve() / f"d{name}"
    folder.mkdir(exist_ok=True)
    for path in (quote(str(folder)), str(folder).replace("%", "%25")):
        assert Uri.parse(f"bash://{path}").directory(tmp_path).samefile(folder)


@given(start=st.sampled_from(["", "bash:", "bash:///", "cat://~/", "https://", "http://["]), rest=st.text(max_size=30))
@example(start="bash:///", rest="%00")
@example(start="bash:///", rest="\ud800")
@example(start="bash:///", rest="x" * 3000)
@example(start="https://", rest="host:99999")
def test_any_text_is_planned_or_refused_with_a_hint(tmp_path, start, rest):
    try:
        uri = Uri.parse(start + rest)
        plan = SCHEMES.serving(uri.scheme).open(Opening(uri, tmp_path, tmp_path))
    except BadUri as refusal:
        assert refusal.hint
    else:
        assert plan.url == start + rest if uri.scheme.startswith("http") else plan.cwd.is_dir()


def test_no_path_is_the_workspace_and_a_tilde_is_the_users_home(tmp_path):
    assert Uri.parse("BASH://").directory(tmp_path / "new") == tmp_path / "new"
    assert Uri.parse("bash://~/new").directory(tmp_path) == tmp_path.resolve() / "new"


def test_a_link_to_a_name_that_is_not_plain_text_is_refused(tmp_path):
    (tmp_path / "two\nlines").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "two\nlines")
    with pytest.raises(BadUri, match="not plain text"):
        Uri.parse(f"bash://{tmp_path}/link").path(tmp_path)
