"""This package sends notifications to people's chats and phones."""
