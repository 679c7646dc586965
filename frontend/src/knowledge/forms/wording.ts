/**
 * This module supplies a form's labels. Those of the built-in layers are here, and a custom layer's come from its file.
 */

import { defineMessages } from "@/lib/i18n";
import type { FieldSpec } from "./schema";

type Wording = Record<string, Record<string, [label: string, hint?: string]>>;

// Most keys are field names. `$name` labels the object's name, and the other `$` keys label a file or give the text
// that follows its label.
const useBuiltIn = defineMessages<Wording>({
  en: {
    origin: { $name: ["File name", "Such as notes.md. An origin text cannot be edited later."], $body: ["Text"] },
    card: {
      $name: ["Title", "The fact in a few words"],
      $body: ["The fact"],
      links: ["Related cards"],
      issue: ["Issue", "Where this card is discussed"],
      pinned: ["Pinned", "Part of every brief"],
      paths: ["Files", "Globs such as billing/**. An agent is given the card at such a file."],
      forbid: ["Forbidden", "Regular expressions. An edit that adds a match in those files is refused."],
      anchors: ["Anchors", "Project files that the fact rests on. When one changes, the card turns stale."],
    },
    issue: {
      $name: ["Short name", "Taken from the question if left empty"],
      $body: ["Background"],
      "$body Position": ["Reasoning and arguments"],
      question: ["Question"],
      links: ["Links to other issues"],
      type: ["Relation"],
      target: ["Issue"],
      claim: ["Full claim", "Only if the heading above cannot hold it"],
    },
  },
  zh: {
    origin: { $name: ["文件名", "如 notes.md。原文保存后不能再修改。"], $body: ["内容"] },
    card: {
      $name: ["标题", "用一句话说出结论"],
      $body: ["结论"],
      context: ["适用范围", "这条结论在什么情况下成立"],
      links: ["相关卡片"],
      issue: ["议题", "讨论这张卡片的地方"],
      tags: ["标签"],
      pinned: ["置顶", "每份简报都会带上它"],
      sources: ["来源", "原文路径、对话轮次或网址"],
      paths: ["相关文件", "通配模式，如 billing/**。智能体读写这些文件时会收到这张卡片。"],
      forbid: ["禁止写入", "正则表达式。在这些文件中新增匹配内容的编辑会被拒绝。"],
      anchors: ["锚点", "结论所依据的项目文件。文件变动后，卡片会标为可能过时。"],
      project: ["项目", "只对这个项目生效。填 * 表示整个团队。"],
      superseded_by: ["被取代", "取代它的那张卡片"],
      unreviewed: ["未审阅", "由智能体写下，还没有人确认"],
      anchored: ["锚点的版本", "写入时自动记录"],
      forbid_in: ["规则适用的项目", "写入时自动记录"],
      former_names: ["项目的曾用名", "写入时自动记录"],
    },
    issue: {
      $name: ["简称", "留空则取自问题"],
      $body: ["背景"],
      "$body Position": ["理由与论据"],
      "$file Position": ["立场"],
      "$name Position": ["主张"],
      question: ["问题"],
      summary: ["进展", "讨论到了哪一步"],
      links: ["关联议题"],
      type: ["关系"],
      target: ["议题"],
      claim: ["完整主张", "仅当上方标题写不下时填写"],
      rank: ["排序", "数字越小越靠前"],
      verdict: ["评语", "为什么排在这里"],
      decision: ["决定", "作出决定时自动记录"],
      disputes: ["有争议的卡片", "提出质疑时自动记录"],
      challenge: ["质疑", "提出质疑时自动记录"],
      ids_used: ["已用的编号"],
      id: ["编号"],
      specializes: ["细化"],
      suggested_by: ["源自"],
      questions: ["质疑"],
      replaces: ["取代"],
      related: ["相关"],
      supports: ["支持"],
      refutes: ["反驳"],
      depends_on: ["依赖"],
    },
  },
});

const spelledOut = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export function useWording(layer: string) {
  const own = new Map(Object.entries(useBuiltIn()[layer] ?? {}));
  return {
    own: (key: string) => own.get(key) ?? [],
    field: (name: string, spec?: FieldSpec) => own.get(name) ?? [spec?.label ?? spelledOut(name), spec?.description],
    option: (value: string) => (own.size ? (own.get(value)?.[0] ?? spelledOut(value)) : value),
  };
}
