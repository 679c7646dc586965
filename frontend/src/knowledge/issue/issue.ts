import { Minus, Plus, StickyNote } from "lucide-react";
import type { Schemas } from "@/api/client";
import type { Meta } from "../meta";

export type Position = Schemas["Debate"]["positions"][number];
export type Stance = Schemas["Argument"]["stance"];
export type Decision = { position: string; card?: string; verdict?: string; by?: string; date?: string };
export type Edge = { type: string; target: string };
type Fields = { question?: string; summary?: string; links?: Edge[]; decision?: Decision; disputes?: string[] };

export const fieldsOf = (issue: Meta) => (issue.fields ?? {}) as Fields;

export const STANCES = [
  { stance: "for", Icon: Plus, text: "text-success", tint: "border-success/60 bg-success/5" },
  { stance: "against", Icon: Minus, text: "text-danger", tint: "border-danger/60 bg-danger/5" },
  { stance: "note", Icon: StickyNote, text: "text-muted-foreground", tint: "border-input bg-muted/60" },
] as const;
