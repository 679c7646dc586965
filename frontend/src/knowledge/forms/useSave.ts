import { useEffect, useRef } from "react";
import { useNavigate } from "react-router";
import { api, Refusal } from "@/api/client";
import { useAction } from "@/api/queries";
import { links } from "@/lib/links";
import { toast } from "@/ui/toast";
import { chosenName, type Draft, pathOf, writeOf } from "./draft";
import { useMessages } from "./messages";
import type { Protocol } from "./schema";
import { useNameCheck } from "./useNameCheck";

/** Saves a draft and navigates to the object. Errors are grouped by where the form shows them. */
export function useSave(protocol: Protocol, onSaved: () => void) {
  const [t, navigate, checkName, { layer }] = [useMessages(), useNavigate(), useNameCheck(), protocol];

  async function write(draft: Draft) {
    checkName(chosenName(protocol, draft));
    const init = { params: { path: { layer, path: pathOf(protocol, draft) } }, body: writeOf(protocol, draft) };
    return draft.base ? api("put", "/api/metas/{layer}/{path}", init) : api("post", "/api/metas/{layer}/{path}", init);
  }
  const isShown = useRef(false);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);
  const action = useAction(write, {
    inline: true,
    onDone(saved) {
      for (const warning of saved.warnings ?? []) toast.warning(warning.replaceAll("`", ""));
      // Navigate first, because `onSaved` drops the draft and may unmount the form. Skip it if the user has already
      // left.
      if (isShown.current && "path" in saved) void navigate(links.meta(layer, saved.path), { replace: true });
      onSaved();
    },
  });
  const refusal = action.error instanceof Refusal ? action.error : null;
  return {
    ...action,
    refusal,
    nameError: { exists: t.nameTaken, bad_path: refusal?.message }[refusal?.code ?? ""],
    send: (draft: Draft, onError: (error: Error) => void) => action.mutate(draft, { onError }),
  };
}
