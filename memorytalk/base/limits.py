"""These are the size limits on input. Each is checked before the work that oversized input would make slow."""

MB = 1024 * 1024

PATH_CHARACTERS = 255
PATH_BYTES = 600  # Leaves room for a clone's own folder within macOS's 1,024.
NAME_BYTES = 255
PATH_DEPTH = 16

# An object is one entry of the team's knowledge, such as a card. An origin is an outside file that is stored unchanged,
# and a layer's file defines a type of object.
OBJECT_FILE_BYTES = 1 * MB
OBJECT_FILES = 500
ORIGIN_FILE_BYTES = 25 * MB
LAYER_FILE_BYTES = 64 * 1024
INDEXED_CHARACTERS = 1_000_000  # Only the start of a longer text is indexed for search.

# The deepest nesting in an imported file. It is a little more than the parser of other requests accepts.
JSON_DEPTH = 220
# The most values in any request but an import. They are limited because validation describes each wrong value, which
# costs far more than parsing it.
JSON_VALUES = 200_000
YAML_DEPTH = 16
YAML_NODES = 20_000

REQUEST_BYTES = 8 * MB
ORIGIN_REQUEST_BYTES = 36 * MB  # The largest origin file, in base64.
IMPORT_REQUEST_BYTES = 16 * 1024 * MB  # An import is written to disk. 100,000 memories of the largest size need 9 GB.
ANONYMOUS_REQUEST_BYTES = 16 * 1024

LINE_CHARACTERS = 500
TEXT_CHARACTERS = 20_000
INPUT_BYTES = 256 * 1024  # The text that is typed into a terminal at once.

WORK_DEPTH = 32  # How deeply works (tasks) may be nested.
COLUMNS = 64  # The columns of one work.
PAGE = 1000  # The entries in one page of a listing, or in one list of a request.
WAIT_SECONDS = 3600  # The longest wait of a long poll.
