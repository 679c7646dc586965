import { createContext } from "react";

/** This context maps a relative link in a text to a URL of this page. By default it has none, and is shown as text. */
export const RelativeLinks = createContext((_href: string): string | undefined => undefined);
