/** The server's words in the reader's language. `tests/server/test_phrases.py` holds these files to its source. */
import { language } from "@/lib/i18n";

type Phrase = { code: string; arguments: (string | Phrase)[] };
const FILES = import.meta.glob<Record<string, string[]>>("./*.json", { eager: true, import: "default" });
/** For each code: its Chinese, the next step in Chinese, and that in English where the server's own is a command. */
const CATALOGUE = new Map(Object.values(FILES).flatMap((file) => Object.entries(file)));

function inChinese(phrase: string | Phrase): string {
  if (typeof phrase === "string") return phrase;
  const [template = phrase.code] = CATALOGUE.get(phrase.code) ?? [];
  const values = phrase.arguments.map(inChinese);
  let next = 0;
  return template.replace(/\{(\d?)[^{}]{0,2}\}/g, (whole, place) => values[place ? Number(place) : next++] ?? whole);
}

/** `phrase` is missing from what a person wrote. */
export const worded = (english: string, phrase?: object | null) =>
  phrase && language.get() === "zh" ? inChinese(phrase as Phrase) : english;

export function nextStep(hint: string, phrase?: object) {
  const [, chinese, english] = CATALOGUE.get((phrase as Phrase | undefined)?.code ?? "") ?? [];
  const offered = /memory\.talk | --\w/.test(hint) ? "" : hint;
  return language.get() === "zh" ? (chinese ?? "") : (english ?? offered);
}
