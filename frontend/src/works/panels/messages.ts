import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    panels: "About this work",
    tabs: {
      conversation: "Conversation",
      inbox: "Inbox",
      told: "Given",
      children: "Children",
      timeline: "Timeline",
      diff: "Diff",
    },
    inbox: {
      empty: "No news",
      emptyNext: "Messages arrive here, with news of this work's children and of the folders that it manages.",
      unread: (count: number) => (count ? `${count} unread` : "All read"),
      markRead: "Mark as read for the agent too",
      markAllRead: "Mark all as read, for the agent too",
      tell: "Tell this work something",
      tellHint: "Its agent gets the message after its next tool call, or at once if idle",
    },
  },
  zh: {
    panels: "工作详情",
    tabs: {
      conversation: "对话",
      inbox: "收件箱",
      told: "已收到",
      children: "子工作",
      timeline: "时间线",
      diff: "改动",
    },
    inbox: {
      empty: "暂无消息",
      emptyNext: "留言、子工作的进展，以及所管理文件夹的变更，都会送到这里。",
      unread: (count) => (count ? `${count} 条未读` : "全部已读"),
      markRead: "标为已读，不再告诉智能体",
      markAllRead: "全部标为已读，不再告诉智能体",
      tell: "给这项工作留言",
      tellHint: "智能体会在下一次调用工具后收到，空闲时则立即收到",
    },
  },
});
