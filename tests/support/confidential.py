"""Texts that must not leave a home, and how a shop comes by them."""

from memorytalk.knowledge.memories.drafts import Draft
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.store import Write

KEY = "ghp_" + "r8Kq2LmZ7vXc4NbT9wYd3HsF6jGa1PeU5oRi"
PRIVATE = "I am interviewing at Quokka Labs on Tuesday"
CARD = "Our supplier gives us forty percent off on every second barrel."


def tell_private_memory(shop, work, text=PRIVATE):
    memory = shop.bench.memories.add(Draft(content=text), by=shop.by)
    shop.bench.memories.get(memory.id, by=shop.bench.accounts.actor_in_work(shop.agent(work), work))


def add_card(shop, body=CARD, by=None):
    shop.bench.metas.write(Address("card", "shop/Discount"), Write(body=body), create=True, by=by or shop.by)
