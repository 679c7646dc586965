layer: card
description: A settled fact. Agents are given the cards that bear on their work.
recall: true
object:
  name: Title
files:
  - pattern: ^readme\.md$
    label: Card
    required: true
    format:
      body: markdown
      fields:
        context: {type: string, description: Where the fact holds}
        links: {type: list, item: {type: ref, layer: card}, description: Related cards}
        issue: {type: ref, layer: issue, description: The card's talk page}
        tags: {type: list, item: {type: string}}
        pinned: {type: bool, description: Part of every brief}
        sources: {type: list, item: {type: string, layer: origin}, description: "Origin paths, rounds or URLs"}
        project: {type: string, description: "Recalled only in this project, or with * in all"}
        superseded_by: {type: ref, layer: card, description: The card that holds in its place}
        unreviewed:
          type: object
          description: An agent wrote it, and no person has kept it
          fields:
            by: {type: string, required: true}
            agent: {type: string}
            work: {type: string}
            worklet: {type: string}
            date: {type: string}
        paths: {type: list, item: {type: string}, description: "Globs, as in .gitignore. An agent is given the card at such a file"}
        forbid: {type: list, item: {type: text}, description: Regular expressions that no new line in its paths may match}
        forbid_in: {type: list, item: {type: string}, description: "The projects that own its folder, recorded on write"}
        former_names:
          type: list
          description: What the projects of its rule were once called, recorded on write
          item:
            type: object
            fields:
              project: {type: string, required: true}
              was: {type: string, required: true}
        anchors: {type: list, item: {type: string}, description: Files of the project that the fact rests on}
        anchored:
          type: list
          description: The versions of the anchors, recorded on write
          item:
            type: object
            fields:
              id: {type: string, required: true}
              project: {type: string, required: true}
              file: {type: string, required: true}
              versions: {type: list, item: {type: string}, required: true}
              earlier: {type: list, item: {type: string}}
