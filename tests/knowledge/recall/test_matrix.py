import sqlite3
from array import array
from contextlib import closing

from memorytalk.knowledge.recall.matrix import Matrix


def test_edits_do_not_grow_the_matrix_for_ever_and_each_document_keeps_its_vector():
    matrix = Matrix("epoch", vector_bytes=8)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE vectors (id INTEGER PRIMARY KEY AUTOINCREMENT, document, vector)")
        for document in range(1000):
            db.execute("DELETE FROM vectors WHERE document = ? AND document % 100", [document - 1])
            db.execute("INSERT INTO vectors VALUES (NULL, ?, ?)", [document, array("f", [document, 1]).tobytes()])
            matrix.extend(db)
    similarities, alive = matrix.compare(array("f", [1, 0]).tobytes()), [*range(0, 1000, 100), 999]
    assert len(similarities) < 100
    assert similarities.best(100, among=alive) == {document: document for document in alive}
