/**
 * Translates the server's phrases. The JSON files beside this one hold an entry for each phrase's id, and
 * `tests/server/test_phrases.py` checks them against the server's source.
 */
import { language } from "@/lib/i18n";

/** `code` is the English template, which is shown when `id` has no entry. */
type Phrase = { id: string | null; code: string; arguments: (string | Phrase)[] };
type Entry = {
  /** `{0}` stands for the first argument. */
  chinese: string;
  /** This hint tells the reader, in Chinese, what to do about an error. */
  chineseStep?: string;
  /** This is the same hint in English. It replaces a hint from the server that names a command. */
  englishStep?: string;
  /** The two arguments are an error's message and its English hint, which the error's `chineseStep` replaces. */
  quotesError?: boolean;
};
const FILES = import.meta.glob<Record<string, Entry>>("./*.json", { eager: true, import: "default" });
const CATALOGUE = new Map(Object.values(FILES).flatMap((file) => Object.entries(file)));

const entryOf = (phrase?: object | string) => CATALOGUE.get((phrase as Phrase | undefined)?.id ?? "");

function inChinese(phrase: string | Phrase): string {
  if (typeof phrase === "string") return phrase;
  const { chinese: template = phrase.code, quotesError } = entryOf(phrase) ?? {};
  const values = phrase.arguments.map(inChinese);
  const step = quotesError && entryOf(phrase.arguments[0])?.chineseStep;
  if (step) values[1] = step;
  let next = 0;
  return template.replace(/\{(\d?)[^{}]{0,2}\}/g, (whole, place) => values[place ? Number(place) : next++] ?? whole);
}

/** Returns a text in the reader's language. What a person wrote has no `phrase`, and stays as it is. */
export const worded = (english: string, phrase?: object | null) =>
  phrase && language.get() === "zh" ? inChinese(phrase as Phrase) : english;

/** Returns what the reader can do on the page about an error, or an empty text. */
export function nextStep(hint: string, phrase?: object) {
  const entry = entryOf(phrase);
  const offered = /memory\.talk | --\w/.test(hint) ? "" : hint;
  return language.get() === "zh" ? (entry?.chineseStep ?? "") : (entry?.englishStep ?? offered);
}
