import { useStored } from "@/lib/stored";
import { useMyName } from "./session";

/** Text that outlasts the page and the sign-in, and is not shown to this browser's next user. */
export const useDraft = (name: string) => useStored(`draft:${useMyName()}:${name}`, "");
