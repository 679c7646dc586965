/** The server's words in the reader's language. `tests/server/test_phrases.py` holds these files to its source. */
import { language } from "@/lib/i18n";
import parts from "./parts.json";
import refusals from "./refusals.json";

type Phrase = { code: string; arguments: (string | Phrase)[] };
/** For each code: its Chinese, the next step in Chinese, and that in English where the server's own is a command. */
const CATALOGUE = new Map<string, string[]>(Object.entries({ ...parts, ...refusals }));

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
