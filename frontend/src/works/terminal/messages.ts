import { defineMessages } from "@/lib/i18n";

export const useMessages = defineMessages({
  en: {
    input: "Terminal. Ctrl+Shift+X moves the focus out of it.",
    keys: "Keys",
    states: {
      connecting: "Connecting…",
      reconnecting: "Reconnecting… Keys are not sent.",
      ended: "The program has ended.",
      refused: "The server closed this terminal.",
    },
  },
  zh: {
    input: "终端。按 Ctrl+Shift+X 可移出焦点。",
    keys: "按键",
    states: {
      connecting: "正在连接…",
      reconnecting: "正在重新连接…按键暂不发送。",
      ended: "程序已结束。",
      refused: "服务器关闭了这个终端。",
    },
  },
});
