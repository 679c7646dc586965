import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffectEvent, useLayoutEffect, useRef } from "react";

// The colours are the page's tokens, which follow its theme.
const look = [
  EditorView.lineWrapping,
  EditorView.theme({
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "inherit", lineHeight: "1.65" },
    "&.cm-editor .cm-content": { minHeight: "11rem", padding: "8px 4px", caretColor: "var(--color-foreground)" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], class: "font-semibold" },
      { tag: tags.emphasis, class: "italic" },
      { tag: tags.strikethrough, class: "line-through" },
      { tag: tags.monospace, class: "font-mono text-success" },
      { tag: [tags.link, tags.url], class: "text-primary" },
      { tag: [tags.processingInstruction, tags.quote], class: "text-muted-foreground" },
    ]),
  ),
];
// Leave Ctrl/⌘-Enter unbound in the editor, because it saves the form.
const keys = keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]);

type Props = { label: string; markdown: boolean; value: string; onChange: (text: string) => void };

export default function CodeEditor({ label, markdown, value, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const currentText = useEffectEvent(() => value);
  const report = useEffectEvent(onChange);

  useLayoutEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: currentText(),
      extensions: [
        markdown ? [markdownLanguage, keymap.of(markdownKeymap)] : [],
        [look, keys, history()],
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of(({ transactions, state }) => {
          const typed = transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote));
          if (typed) report(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, markdown]);

  // A layout effect runs before the next keystroke can, so it never puts back an older text.
  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.composing || editor.state.doc.toString() === value) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: value };
    editor.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }, [value]);

  return <div ref={parent} className="max-md:text-base" />;
}
