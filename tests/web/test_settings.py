from playwright.sync_api import expect

from tests.support import ROOT, make_repository
from tests.support.browser import assert_accessible


def test_a_tools_key_is_shown_once_and_works_until_it_is_revoked(page, server):
    page.goto("/settings/keys")
    page.get_by_role("button", name="New key").click()
    page.get_by_label("The tool's name").fill("cursor")
    page.keyboard.press("Enter")
    with server.http(page.get_by_role("textbox", name="Token").input_value()) as http:
        assert [http.get(route).status_code for route in ("/v1/memories", "/api/works")] == [200, 403]
        page.get_by_role("button", name="Done").click()
        page.get_by_role("button", name="Revoke cursor").click()
        page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("cursor")).to_have_count(0)
        assert http.get("/v1/memories").status_code == 401
    assert_accessible(page)


def test_a_bad_layer_says_why_and_keeps_its_text_and_a_good_one_is_listed(page, server):
    (server.home / "layers").mkdir(exist_ok=True)
    (server.home / "layers/broken.yaml").write_text("layer: broken\n")
    page.goto("/settings/layers")
    layers, dialog = page.get_by_role("listitem"), page.get_by_role("dialog")
    expect(layers.filter(has_text="broken").get_by_role("alert")).to_contain_text("files")

    page.get_by_role("button", name="Add a layer").click()
    dialog.get_by_label("Definition").fill("layer: incident")
    page.keyboard.press("Control+Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("at least one entry under files")
    expect(dialog.get_by_label("Definition")).to_have_value("layer: incident")

    example = ROOT / "layers/examples/incident.yaml"
    with page.expect_file_chooser() as chooser:
        dialog.get_by_role("button", name="Choose a file").click()
    chooser.value.set_files(example)
    expect(dialog.get_by_label("Definition")).to_have_value(example.read_text())
    dialog.get_by_role("button", name="Add").click()
    expect(layers.filter(has_text="incident")).to_contain_text("severity")
    assert_accessible(page)


def test_admin_adds_a_person_who_may_change_only_their_own_account(new_page, server):
    page = new_page("admin")
    page.goto("/settings")
    page.get_by_role("button", name="Add a person").click()
    page.get_by_label("Name", exact=True).fill("bob")
    page.get_by_label("Password").fill("first horse")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Change bob")).to_be_visible()

    page = new_page("bob")
    page.goto("/settings/people")
    people = page.get_by_role("region", name="People")
    expect(people.get_by_role("button")).to_have_accessible_name("Change bob")
    people.get_by_role("button").click()
    page.get_by_role("menuitem", name="Edit profile").click()
    page.get_by_label("Display name").fill("小波")
    page.keyboard.press("Enter")
    expect(people).to_contain_text("小波")

    people.get_by_role("button").click()
    page.get_by_role("menuitem", name="Change password").click()
    page.get_by_label("Current password").fill("first horse")
    page.get_by_label("New password").fill("second horse")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The password is changed")).to_be_visible()
    page.get_by_role("tab", name="Keys").click()
    expect(page.get_by_role("region", name="Keys").get_by_role("listitem")).to_contain_text("Sign-in")
    assert server.client().auth.login("bob", "second horse").user.display_name == "小波"


def test_a_folder_is_linked_to_a_project_and_the_server_tells_its_state(page, server, api, tmp_path):
    api.imports.project_at(str(make_repository(tmp_path / "shop")))
    page.goto("/settings/projects")
    page.get_by_role("button", name="Link a folder").click()
    page.get_by_label("Folder", exact=True).fill("payments")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Unlink payments").click()
    expect(page.get_by_text("payments/")).to_be_hidden()

    for tab, text in [("Model use", "MEMORY_TALK_LLM_PROVIDER=claude"), ("Index and server", str(server.home))]:
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel")).to_contain_text(text)
        assert_accessible(page)


def test_a_text_is_erased_only_after_its_places_were_shown(page, api):
    work = api.works.create("Open the door with walrus pie").id
    page.goto("/settings/erase")
    page.get_by_label("Text", exact=True).fill("Walrus Pie")
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"Work {work}")).to_be_visible()
    assert "walrus" in api.works.get(work).goal
    assert_accessible(page)
    page.get_by_role("button", name="Erase it for good").click()
    expect(page.get_by_text("Erased it from")).to_be_visible()
    assert api.works.get(work).goal == "Open the door with [erased]"
