import { createContext } from "react";

/** Where a relative link in a text leads on this page. By default nowhere, and it stays text. */
export const RelativeLinks = createContext((_href: string): string | undefined => undefined);
