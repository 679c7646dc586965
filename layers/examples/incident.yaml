layer: incident
description: Something that broke in production, and what it taught
recall: true
object:
  name: Headline
files:
  - pattern: ^readme\.md$
    label: Report
    required: true
    template: "## Impact\n\n## Cause\n\n## Fix\n"
    format:
      body: markdown
      fields:
        severity: {type: enum, values: [low, high], required: true}
        began: {type: date}
        minutes: {type: number, description: How long users were affected}
        lessons: {type: list, item: {type: ref, layer: card}}
  - pattern: ^updates/(?P<name>[^/]+)\.md$
    label: Update
    name: Time
    format: {body: text}
