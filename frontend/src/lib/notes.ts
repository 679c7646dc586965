import { defineMessages } from "./i18n";

const LABELS: Record<string, string> = { Asked: "请求", Done: "已完成", Files: "文件", Next: "下一步" };

/** Returns a function that translates the fixed words of a working note, which is stored with them in English. */
export const useNoteText = defineMessages({
  en: (note: string) => note,
  zh: (note) =>
    note
      .replace(/(?<=Files: .*) and (\d+) more/, "，另有 $1 个")
      .replace("Next: The last request has no answer yet.", "Next: 最后一个请求还没有得到回答。")
      .replace(/(?<=^|\s)(Asked|Done|Files|Next): /g, (_, label) => `${LABELS[label]}：`),
});

/** Returns a function that gives the text to show for a memory or a note. */
export function useMemoryText() {
  const noteText = useNoteText();
  return ({ content, is_note }: { content: string; is_note: boolean }) => (is_note ? noteText(content) : content);
}
