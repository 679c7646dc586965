import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    told: "What the agent was told",
    toldAll: "What this work's agents were told",
    nothingYet: "Nothing yet. An agent gets a brief as it starts, and more when a prompt calls for it.",
    receipts: { brief: "Brief at the start", prompt: "With a prompt", correction: "Correction" },
    tokens: (count: number) => `${count.toLocaleString()} tokens`,
    noItems: "Only the work's goal and how to use memory.talk.",
    titleOnly: "Title only",
    kinds: { memory: "A memory", inbox: "An inbox item" } as Record<string, string>,
    now: "What a new agent would be told now",
    question: "Try a prompt, then press Enter",
    noMatch: "No card or memory bears on this. Write a card, or pin one to put it in every brief.",
    passedOver: (count: number) => `Passed over (${count})`,
    exactText: "The exact text",
  },
  zh: {
    told: "智能体被告知了什么",
    toldAll: "这项工作的智能体被告知了什么",
    nothingYet: "暂无记录。智能体启动时会收到简报，之后也会随提示收到相关内容。",
    receipts: { brief: "启动简报", prompt: "随提示附带", correction: "更正" },
    tokens: (count) => `${count.toLocaleString()} token`,
    noItems: "只有工作目标和 memory.talk 的用法。",
    titleOnly: "仅标题",
    kinds: { memory: "一条记忆", inbox: "一条收件箱消息" },
    now: "新的智能体现在会被告知什么",
    question: "输入一条提示，按 Enter 试试",
    noMatch: "没有相关的卡片或记忆。可以写一张卡片，或将卡片置顶，让它进入每份简报。",
    passedOver: (count) => `未选入（${count}）`,
    exactText: "完整原文",
  },
});
