import { stored } from "./stored";

type Language = "en" | "zh";

export const language = stored<Language>("language", globalThis.navigator?.language.startsWith("zh") ? "zh" : "en");

/** Returns a hook. A message that one language lacks is a type error; one that takes values is a function. */
export function defineMessages<T>(messages: { en: T; zh: NoInfer<T> }): () => T {
  return () => messages[language.use()];
}
