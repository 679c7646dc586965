layer: runbook
description: The steps of a task that comes back, such as a release or a key rotation
recall: true
object:
  name: Task
files:
  - pattern: ^readme\.md$
    label: Runbook
    required: true
    template: "## Steps\n\n## How to undo\n"
    format:
      body: markdown
      fields:
        when: {type: text, required: true, description: The situation that calls for it}
        last_run: {type: date}
        needs_approval: {type: bool, description: A person must agree before an agent runs it}
        checks:
          type: list
          description: How to tell that it worked
          item:
            type: object
            fields:
              command: {type: string, required: true}
              expect: {type: string}
