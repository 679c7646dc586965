"""These are the size limits on input. Each is checked before the work that oversized input would make slow."""

MB = 1024 * 1024

PATH_CHARACTERS = 255
PATH_BYTES = 600  # Leaves room for a clone's own folder within macOS's 1,024.
NAME_BYTES = 255
PATH_DEPTH = 16

OBJECT_FILE_BYTES = 1 * MB
OBJECT_FILES = 500
ORIGIN_FILE_BYTES = 25 * MB
LAYER_FILE_BYTES = 64 * 1024
INDEXED_CHARACTERS = 1_000_000

JSON_DEPTH = 220  # For an import. This is a little deeper than any other request's parser accepts.
# For any request but an import. Validation describes each wrong value, which costs far more than parsing the value.
JSON_VALUES = 200_000
YAML_DEPTH = 16
YAML_NODES = 20_000

REQUEST_BYTES = 8 * MB
ORIGIN_REQUEST_BYTES = 36 * MB  # The largest origin file, in base64.
IMPORT_REQUEST_BYTES = 16 * 1024 * MB  # An import is written to disk. 100,000 memories of the largest size need 9 GB.
ANONYMOUS_REQUEST_BYTES = 16 * 1024

LINE_CHARACTERS = 500
TEXT_CHARACTERS = 20_000
INPUT_BYTES = 256 * 1024

WORK_DEPTH = 32
COLUMNS = 64
PAGE = 1000
WAIT_SECONDS = 3600
