"""The route that the web page calls when someone else has changed what a person is editing."""

from typing import Annotated, Any

from pydantic import Field

from memorytalk.base import limits
from memorytalk.base.values.edit_conflicts import Difference
from memorytalk.knowledge.metas import edit_conflicts
from memorytalk.knowledge.metas.layer import Document
from memorytalk.knowledge.metas.store import Metas
from memorytalk.server.http.common import Input, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api", "metas")


class EditedFile(Input):
    fields: dict[str, Any] = Field(default_factory=dict)
    body: str = Field(default="", max_length=limits.OBJECT_FILE_BYTES)


EditedFiles = Annotated[dict[str, EditedFile], Field(max_length=limits.OBJECT_FILES)]


class ThreeVersions(Input):
    layer: str | None = Field(default=None, description="The layer of the object, if the files belong to one")
    base: EditedFiles = Field(description="The version that both edits began from, by file name")
    mine: EditedFiles
    theirs: EditedFiles


@routes.post("/combine")
def combine(body: ThreeVersions, metas: Part[Metas]) -> Reply[list[Difference]]:
    """Merge two concurrent edits, without storing anything.

    The reply lists each part that `theirs` changed, merged with `mine` where the two do not conflict.
    """
    layer = metas.layers.get(body.layer) if body.layer else edit_conflicts.NO_LAYER
    base, mine, theirs = (
        {name: Document(file.fields, file.body) for name, file in files.items()}
        for files in (body.base, body.mine, body.theirs)
    )
    return ok(edit_conflicts.differences(base, mine, theirs, layer))
