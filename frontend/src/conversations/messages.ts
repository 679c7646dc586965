import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    title: "Your conversations",
    none: "No conversations yet",
    noneNext: "Run `memory.talk connect`, and use your agent as you always do. Only you can read what appears here.",
    choose: "Choose a conversation",
    chooseNext: "These are from your own terminal. Teammates see only how many you had in each project.",
    untitled: "Without a prompt",
    turns: (count: number) => (count === 1 ? "1 turn" : `${count} turns`),
    tabs: { rounds: "Conversation", receipts: "What the agent was told" },
    nothingTold: "The agent was told nothing in this conversation.",
  },
  zh: {
    title: "我的对话",
    none: "还没有对话",
    noneNext: "运行 `memory.talk connect`，然后照常使用智能体。这里的内容只有你能看到。",
    choose: "选择一段对话",
    chooseNext: "这些对话来自你自己的终端。队友只能看到你在每个项目里有几段对话。",
    untitled: "没有提示词",
    turns: (count) => `${count} 轮`,
    tabs: { rounds: "对话", receipts: "智能体被告知的内容" },
    nothingTold: "在这段对话中，智能体没有被告知任何内容。",
  },
});
