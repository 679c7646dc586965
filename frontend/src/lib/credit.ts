import { defineMessages } from "./i18n";

/** Returns a function that words a stored credit, such as "alice's claude, kept by bob", in the reader's language. */
export const useCredit = defineMessages({
  en: (credit: string) => credit,
  zh: (credit) => credit.replace("'s agent", " 的智能体").replace("'s ", " 的 ").replace(", kept by ", "，确认人 "),
});
