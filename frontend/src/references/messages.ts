import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    yourConversation: "Your conversation",
    privateConversations: (count: number) =>
      count === 1 ? "1 private conversation" : `${count} private conversations`,
    uses: "Given to agents",
    noUses: "No agent has been given this yet.",
  },
  zh: {
    yourConversation: "我的对话",
    privateConversations: (count) => `${count} 段私人对话`,
    uses: "提供给智能体的记录",
    noUses: "还没有智能体收到过。",
  },
});
