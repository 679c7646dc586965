"""Define the `spawn` action of an issue, which creates a work to gather evidence on one position.

A work is a task in which agents run, and a position is one proposed answer to an issue. This action is separate from
`metas.actions` because it is the only action that depends on works.
"""

from memorytalk.base.phrases import Phrase
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import shorten
from memorytalk.base.values.metas import Argument
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.actions import REQUIRED_TEXT, TEXT, Action
from memorytalk.knowledge.metas.discussion import Context, Discussion
from memorytalk.knowledge.metas.managers import nearest_manager
from memorytalk.works.tree import Works, new_work_id


def spawn_action(works: Works) -> Action:
    def spawn(context: Context, position: str, goal: str | None = None) -> dict[str, str | None]:
        issue = Discussion(context, "spawn")
        examined = issue.position(position)
        managing_work = nearest_manager(context.change.base, issue.address.location).work
        parent = managing_work if managing_work and works.status_of(managing_work) == "running" else context.by.work
        if parent is None:
            raise Conflict(
                Phrase(
                    "issue.no_manager",
                    "No running work manages the {}, so the new work would have no parent.",
                    issue.address,
                ),
                hint="Name one with `memory.talk meta manager FOLDER --set WORK`, or pass --work.",
            )
        is_chinese = is_mostly_unspaced(examined.claim)
        goal_template = "为 {} {} 收集证据：{}" if is_chinese else "Gather evidence on {} {}: {}"
        goal = goal or goal_template.format(issue.address.path, examined.id, shorten(examined.claim, 500))
        work_id = new_work_id()  # The id is chosen first, so that the note can cite the work before it exists.
        note_text = f"正在收集证据：{goal}" if is_chinese else f"Gathering evidence: {goal}"
        note = Argument(stance="note", text=note_text, evidence=[work_id], by=context.by.credit)
        issue.argue(examined, note)
        # Creating a work cannot be undone, so first check that the commit will be allowed.
        context.metas.rehearse(context.change)
        works.create(goal, parent=parent, work_id=work_id, by=context.by)
        return {"position": examined.id, "work": work_id}

    return Action("issue", "spawn", {"position": REQUIRED_TEXT, "goal": TEXT}, spawn)
