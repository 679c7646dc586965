from typing import Annotated, Any

from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.edit_conflicts import Difference
from memorytalk.knowledge.metas import edit_conflicts
from memorytalk.knowledge.metas.layer import Document
from memorytalk.server.http.common import Bench, Input, Reply, ok, router

routes = router("/api", "metas")


class EditedFile(Input):
    fields: dict[str, Any] = Field(default_factory=dict)
    body: str = Field(default="", max_length=limits.OBJECT_FILE_BYTES)


EditedFiles = Annotated[dict[str, EditedFile], Field(max_length=limits.OBJECT_FILES)]


class ThreeVersions(Input):
    layer: str | None = Field(default=None, description="Whose rules the files follow, if they are an object's")
    base: EditedFiles = Field(description="What both edits began from, by file name")
    mine: EditedFiles
    theirs: EditedFiles


@routes.post("/combine")
def combine(body: ThreeVersions, bench: Bench) -> Reply[list[Difference]]:
    """Each part that `theirs` changed, merged with `mine` where the two fit together. Nothing is stored."""
    layer = bench.metas.layers.get(body.layer) if body.layer else edit_conflicts.NO_LAYER
    base, mine, theirs = (
        {name: Document(file.fields, file.body) for name, file in files.items()}
        for files in (body.base, body.mine, body.theirs)
    )
    return ok(edit_conflicts.differences(base, mine, theirs, layer))
