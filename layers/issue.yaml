layer: issue
description: A question, its positions, the arguments for and against each, and the decision.
object:
  name: Question
files:
  - pattern: ^readme\.md$
    label: Question
    required: true
    format:
      body: markdown
      fields:
        question: {type: text, description: The question in full}
        summary: {type: text, description: Where the discussion stands}
        links:
          type: list
          description: Edges to other issues
          item:
            type: object
            fields:
              type: {type: enum, required: true, values: [specializes, suggested_by, questions, replaces, related]}
              target: {type: ref, layer: issue, required: true}
        decision:
          type: object
          description: Written by `decide`. An issue without one is open
          fields:
            position: {type: string, required: true}
            card: {type: ref, layer: card}
            verdict: {type: text}
            by: {type: string}
            date: {type: date}
            unreviewed:
              type: object
              description: An agent decided it, and no person has kept it
              fields:
                by: {type: string, required: true}
                agent: {type: string}
                work: {type: string}
                worklet: {type: string}
                date: {type: string}
        disputes:
          type: list
          description: Cards that are disputed until the next decision
          item: {type: ref, layer: card}
        challenge:
          type: object
          description: Written by `dispute`
          fields:
            position: {type: string, description: The position that the disputed card stands for}
            agents_only: {type: bool, description: No person has disputed it}
        ids_used: {type: number, description: The highest number that a removed position had}
  - pattern: ^positions/(?P<name>[^/]+)\.md$
    label: Position
    name: Claim
    template: "## Arguments\n"
    format:
      body: markdown
      fields:
        id: {type: string, description: "p1, p2 and so on; by age where absent"}
        claim: {type: text, description: The full claim where the file's name cannot hold it}
        rank: {type: number, description: A judgement; the lowest comes first}
        verdict: {type: text, description: Why it ranks there}
        links:
          type: list
          item:
            type: object
            fields:
              type: {type: enum, required: true, values: [supports, refutes, depends_on, related]}
              target: {type: ref, layer: issue, required: true}
