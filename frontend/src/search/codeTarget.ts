const WITH_LINES = /^\S*(?:\.[a-z]\w*|\/[^\s/.:]+):\d+(?:-\d+)?$/i;
const AFTER_WHY = /^(?:why\s|为什么)\s*(\S*[./:]\S+|[0-9a-f]{7,64})$/i;

/** Returns the code that a query clearly asks about: `FILE:LINE` alone, or a file or a commit after "why". */
export function codeTarget(query: string) {
  const text = query.trim();
  return AFTER_WHY.exec(text)?.[1] ?? (WITH_LINES.test(text) && !text.includes("://") ? text : undefined);
}
