def test_lists_and_searches_are_narrowed_by_owner_sharing_and_notes(server):
    server.client().users.add("alice")
    admin, alice = server.client(), server.client(user="alice")
    alice.memories.add("Deploy private")
    alice.memories.add("Deploy shared", shared=True)
    admin.memories.add("Deploy hidden")
    admin.memories.note(admin.works.create("Ship").id, "Deploy note")

    with server.http(alice.auth.create_key().token) as http:
        for route, query in [("/api/memories", {}), ("/api/memories/search", {"q": "deploy"})]:
            for wanted, words in [
                ({"owner": "alice"}, {"private", "shared"}),
                ({"owner": "admin"}, {"note"}),
                ({"shared_only": True}, {"shared", "note"}),
                ({"is_note": True}, {"note"}),
                ({"is_note": False}, {"private", "shared"}),
            ]:
                found = http.get(route, params=query | wanted).json()["data"]["memories"]
                assert {memory["content"].split()[1] for memory in found} == words, (route, wanted)
