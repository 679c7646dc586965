import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    noWorktree: "This work has no worktree",
    noWorktreeNext: (work: string) =>
      `Give a worklet its own worktree as you open it, or run \`memory.talk work attach ${work} claude:///path/to/repo --worktree\`. Its changes then show here.`,
    noChanges: "No changes",
    noChangesNext: (base: string) =>
      `The worktree holds nothing that \`${base}\` lacks. Edits show here, committed or not.`,
    files: (count: number) => (count === 1 ? "1 file" : `${count} files`),
    truncated: "The diff is too long to show in full. A merge takes all of it.",
    refresh: "Refresh",
    commentOn: (file: string, line: number) => `Comment on ${file}, line ${line}`,
    comment: "Comment",
    placeholder: "What should change here?",
    toAgent: (agent: string) => `Goes to ${agent}, with this line.`,
    toInbox: "No agent can take it now, so it goes to this work's inbox.",
    sent: "Comment sent",
    merge: "Merge",
    mergeInto: (base: string) => `Merge into ${base}?`,
    mergeHow: "Takes every change, committed or not. If there is a conflict, nothing is changed.",
    merged: (base: string) => `Merged into ${base}`,
  },
  zh: {
    noWorktree: "这项工作没有工作树",
    noWorktreeNext: (work) =>
      `打开工作单元时选择独立的工作树，或运行 \`memory.talk work attach ${work} claude:///path/to/repo --worktree\`，改动就会显示在这里。`,
    noChanges: "没有改动",
    noChangesNext: (base) => `工作树中没有 \`${base}\` 之外的改动。无论是否提交，改动都会显示在这里。`,
    files: (count) => `${count} 个文件`,
    truncated: "改动太多，未能全部显示。合并时会包含全部改动。",
    refresh: "刷新",
    commentOn: (file, line) => `评论 ${file} 第 ${line} 行`,
    comment: "评论",
    placeholder: "这里应该怎么改？",
    toAgent: (agent) => `将连同这一行发给 ${agent}。`,
    toInbox: "目前没有智能体能接收，将送到这项工作的收件箱。",
    sent: "评论已发送",
    merge: "合并",
    mergeInto: (base) => `合并到 ${base}？`,
    mergeHow: "包含全部改动，无论是否已提交。如有冲突，则不做任何更改。",
    merged: (base) => `已合并到 ${base}`,
  },
});
