import { useStored } from "@/lib/stored";
import { useMyName } from "./session";

/**
 * Stores a draft that survives a reload or a sign-out. It is stored by user, so the browser's next user does not see
 * it.
 */
export const useDraft = (name: string) => useStored(`draft:${useMyName()}:${name}`, "");
