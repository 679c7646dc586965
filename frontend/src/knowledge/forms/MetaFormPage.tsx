/** At /knowledge/:layer/edit and /knowledge/:layer/new. */
export const MetaFormPage = (_: { mode: "edit" | "new" }) => null;
