import { defineMessages } from "./i18n";

/** The words that every view needs. */
export const useWords = defineMessages({
  en: {
    add: "Add",
    cancel: "Cancel",
    close: "Close",
    copied: "Copied",
    copy: "Copy",
    create: "Create",
    delete: "Delete",
    discard: "Discard",
    discardTyped: "Discard what you typed?",
    edit: "Edit",
    keepEditing: "Keep editing",
    loading: "Loading",
    more: "More",
    retry: "Try again",
    save: "Save",
    search: "Search",
    send: "Send",
    showMore: "Show more",
    unreachable: "The server did not answer.",
    unreachableHint: "Check the connection, or run `memory.talk server status`. What you typed is still here.",
    layers: { origin: "Origin", issue: "Issue", card: "Card" } as Record<string, string>,
    states: {
      starting: "Starting",
      idle: "Idle",
      busy: "Working",
      blocked: "Needs you",
      exited: "Exited",
      unreachable: "Unreachable",
    },
    standings: {
      settled: "Settled",
      disputed: "Disputed",
      stale: "Stale",
      unreviewed: "Unreviewed",
      superseded: "Superseded",
      dropped: "Dropped",
    },
  },
  zh: {
    add: "添加",
    cancel: "取消",
    close: "关闭",
    copied: "已复制",
    copy: "复制",
    create: "创建",
    delete: "删除",
    discard: "丢弃",
    discardTyped: "丢弃已输入的内容？",
    edit: "编辑",
    keepEditing: "继续编辑",
    loading: "加载中",
    more: "更多",
    retry: "重试",
    save: "保存",
    search: "搜索",
    send: "发送",
    showMore: "显示更多",
    unreachable: "服务器没有响应。",
    unreachableHint: "请检查网络，或运行 `memory.talk server status`。已输入的内容仍在。",
    layers: { origin: "原文", issue: "议题", card: "卡片" },
    states: {
      starting: "启动中",
      idle: "空闲",
      busy: "工作中",
      blocked: "等你处理",
      exited: "已退出",
      unreachable: "无法连接",
    },
    standings: {
      settled: "已定论",
      disputed: "有争议",
      stale: "可能过时",
      unreviewed: "未审阅",
      superseded: "已被取代",
      dropped: "已放弃",
    },
  },
});

/** A custom layer goes by its own name. */
export function useLayerName() {
  const { layers } = useWords();
  return (layer: string) => (Object.hasOwn(layers, layer) && layers[layer]) || layer;
}
